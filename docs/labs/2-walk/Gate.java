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

    public static boolean strip(double x, double y) {
        if (x >= 0 && x <= 100 && y - x >= 10 && y - x <= 14) {
            return x * Math.sin(y / 4) + y * Math.cos(x / 3) > 180;
        }
        return false;
    }

    public static boolean coins(int a, int b, int c) {
        if (a < 0 || a > 500 || b < 0 || b > 500 || c < 0 || c > 500) {
            return false;
        }
        return 7 * a + 11 * b + 13 * c == 4000 && a * b % 101 == 42;
    }

    public static boolean peak(double x) {
        return Math.sin(x) > 1.5;
    }
}
