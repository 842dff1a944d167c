package opti;

/** Points where every residual of a least-squares problem of Mor&eacute; et al. is exactly 0. */
public final class Zeros {
    private Zeros() {}

    public static boolean beale(double x, double y) {
        double first = 1.5 - x * (1.0 - y);
        double second = 2.25 - x * (1.0 - y * y);
        double third = 2.625 - x * (1.0 - y * y * y);
        if (first == 0.0 && second == 0.0 && third == 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean freudensteinRoth(double x, double y) {
        double first = -13.0 + x + ((5.0 - y) * y - 2.0) * y;
        double second = -29.0 + x + ((y + 1.0) * y - 14.0) * y;
        if (first == 0.0 && second == 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean helicalValley(double x, double y, double z) {
        double turns = Math.atan(y / x) / (2.0 * Math.PI);
        if (x < 0.0) {
            turns += 0.5;
        }
        double first = 10.0 * (z - 10.0 * turns);
        double second = 10.0 * (Math.sqrt(x * x + y * y) - 1.0);
        if (first == 0.0 && second == 0.0 && z == 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean powellBadlyScaled(double x, double y) {
        double first = 1.0e4 * x * y - 1.0;
        double second = Math.exp(-x) + Math.exp(-y) - 1.0001;
        if (first == 0.0 && second == 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean rosenbrock(double x, double y) {
        double first = 10.0 * (y - x * x);
        double second = 1.0 - x;
        if (first == 0.0 && second == 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean wood(double a, double b, double c, double d) {
        double first = 10.0 * (b - a * a);
        double second = 1.0 - a;
        double third = Math.sqrt(90.0) * (d - c * c);
        double fourth = 1.0 - c;
        double fifth = Math.sqrt(10.0) * (b + d - 2.0);
        double sixth = (b - d) / Math.sqrt(10.0);
        if (first == 0.0 && second == 0.0 && third == 0.0
                && fourth == 0.0 && fifth == 0.0 && sixth == 0.0) {
            return true; // target
        }
        return false;
    }
}
