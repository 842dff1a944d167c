package dart;

/** Equalities behind the sign of a cube. A positive number's cube can overflow and lose its sign. */
public final class Cube {
    private Cube() {}

    public static int classify(int x, int y) {
        int kind = 0;
        if (x * x * x > 0) {
            if (x > 0 && y == 10) {
                kind = 1;
            }
        } else if (x > 0 && y == 20) {
            kind = 2;
        }
        assert kind != 2 : "the cube of a positive number is not positive";
        return kind;
    }
}
