package power;

/** Range tests on a number and its square, which depend on a flag that is set first. */
public final class Square {
    private Square() {}

    public static int grade(int x, int y) {
        if (x <= 0) {
            return -1;
        }
        int exact = 0;
        if (y == x * x) {
            exact = 1;
        }
        if (y > 8) {
            if (exact == 1) {
                return y < 1000 ? 1 : 2;
            }
            return 3;
        }
        if (exact == 1) {
            return x > 1 ? 4 : 5;
        }
        return 6;
    }
}
