/** Conditions that a linear solver can't take as they are. */
public class Gate {
    public static boolean scaled(int x, int y) {
        return x * y == 91 && x > 1 && y > 1;
    }

    public static boolean wave(double x, double y) {
        if (x >= 10 && y >= 10 && x + y <= 60) {
            return x * y + 40 * Math.sin(x) > 900;
        }
        return false;
    }

    public static boolean peak(double x) {
        return Math.sin(x) > 1.5;
    }
}
