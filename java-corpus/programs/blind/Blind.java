package blind;

/** A product that equals one of its factors. Fixing x at a first guess makes it unsolvable. */
public final class Blind {
    private Blind() {}

    public static boolean absorbs(int x, int y) {
        int product = x * y;
        if (x == product) {
            if (x > 2) {
                return true; // target
            }
        }
        return false;
    }
}
