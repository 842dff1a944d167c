package coral;

import static java.lang.Math.PI;
import static java.lang.Math.acos;
import static java.lang.Math.asin;
import static java.lang.Math.atan;
import static java.lang.Math.atan2;
import static java.lang.Math.cos;
import static java.lang.Math.exp;
import static java.lang.Math.log;
import static java.lang.Math.pow;
import static java.lang.Math.sin;
import static java.lang.Math.sqrt;
import static java.lang.Math.tan;

/** Non-linear conditions, one to a method. */
public final class Conditions {
    private Conditions() {}

    // Inequalities

    public static boolean sineFarAboveCosine(double x) {
        if (sin(x) > cos(x) + 1.4) {
            return true; // target
        }
        return false;
    }

    public static boolean steepTangent(double x) {
        if (tan(x) > 1000.0 && tan(x) < 1001.0) {
            return true; // target
        }
        return false;
    }

    public static boolean thinRing(double x, double y) {
        if (x * x + y * y > 24.99 && x * x + y * y < 25.01 && x * y > 12.0) {
            return true; // target
        }
        return false;
    }

    public static boolean powerBeatsItsMirror(double x, double y) {
        if (pow(x, y) > pow(y, x) + 100.0 && x > y && y > 1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean quotientOfWaves(double x, double y) {
        if (sin(x) / cos(y) > 40.0 && cos(x) / sin(y) < -0.9) {
            return true; // target
        }
        return false;
    }

    public static boolean dampedWave(double x) {
        if (exp(-x / 10.0) * sin(x) > 0.1 && x > 19.0) {
            return true; // target
        }
        return false;
    }

    public static boolean cubicDip(double x) {
        if (x * x * x - 7.0 * x * x + 15.0 * x - 9.01 < 0.0 && x > 2.0) {
            return true; // target
        }
        return false;
    }

    public static boolean bearingAndRange(double x, double y) {
        if (atan2(y, x) > 2.0 && atan2(y, x) < 2.01 && sqrt(x * x + y * y) > 500.0
                && sqrt(x * x + y * y) < 510.0) {
            return true; // target
        }
        return false;
    }

    public static boolean nestedWaves(double x, double y, double z) {
        if (sin(cos(x * y)) < cos(sin(x * z)) - 1.8 && x > 1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean logarithmsInOrder(double a, double b, double c, double d) {
        if (log(a) > log(b) * log(c) && log(b) > exp(d) && exp(d) > atan(a) && c > b) {
            return true; // target
        }
        return false;
    }

    public static boolean tenMixedTerms(double a, double b, double c, double d, double e,
            double f, double g, double h) {
        if (sin(a) + cos(b) > 1.5 && tan(c) < -3.0 && exp(d) > a * b && log(e) > d
                && sqrt(f) < c * c && pow(g, 3.0) > e && atan(h) < -1.0 && a / h > 2.0
                && f * g > 50.0 && atan2(b, c) > 1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean highDegree(double x, double y, double z) {
        if (pow(x, 7.0) - 3.0 * pow(y, 5.0) + z * z * z > 1.0e6 && x * y * z < -1.0e3
                && x * x + y * y + z * z < 400.0) {
            return true; // target
        }
        return false;
    }

    // Narrow domains

    public static boolean arcsineOfSum(double x, double y, double z) {
        if (asin(x + y + z) > 1.5 && x > 100.0 && y * z > 50.0) {
            return true; // target
        }
        return false;
    }

    public static boolean rootOfSine(double x) {
        if (sqrt(sin(x)) < 0.01 && x > 10.0) {
            return true; // target
        }
        return false;
    }

    public static boolean arccosineOfProduct(double x, double y) {
        if (acos(x * y) < 0.05 && x > 1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean logOfArcsine(double x, double y) {
        if (log(asin(x - y)) < -8.0 && y > 3.0) {
            return true; // target
        }
        return false;
    }

    public static boolean rootsOfDifferences(double a, double b, double c, double d) {
        if (sqrt(a - b) + sqrt(b - c) + sqrt(c - d) < 0.1 && a * d > 9.0) {
            return true; // target
        }
        return false;
    }

    public static boolean inverseFunctionsNested(double x, double y) {
        if (asin(acos(x) - y) > acos(asin(y) - x) && y > 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean rootOfLogOfCosine(double x) {
        if (sqrt(log(cos(x) + 0.001)) > 0.01 && x < -5.0) {
            return true; // target
        }
        return false;
    }

    public static boolean fractionalPowerOfWaves(double x, double y, double z) {
        if (pow(sin(x) * cos(y) - 0.99, z) > 50.0 && z > -1.0 && z < 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean arcsineOfQuotient(double a, double b, double c, double d) {
        if (asin((a + b) / (c - d)) < -1.55 && a * b > 30.0 && c * d > 30.0) {
            return true; // target
        }
        return false;
    }

    // Linear equalities beside non-linear inequalities

    public static boolean onALine(double x, double y) {
        if (x + y == 10.0 && sin(x) * sin(y) > 0.9) {
            return true; // target
        }
        return false;
    }

    public static boolean onAPlane(double x, double y, double z) {
        if (2.0 * x - 3.0 * y + z == 7.0 && x * y * z > 100.0 && cos(z) < -0.5) {
            return true; // target
        }
        return false;
    }

    public static boolean onTwoPlanes(double a, double b, double c, double d) {
        if (a + b + c == 1.0 && a - b == 2.0 * d && exp(a) < b * c && tan(d) > 2.0) {
            return true; // target
        }
        return false;
    }

    public static boolean equalLegs(double x, double y, double z) {
        if (x == y && x * y - z * z > 3.0 && log(z) > sin(x) + 2.0) {
            return true; // target
        }
        return false;
    }

    public static boolean anglesOfATriangle(double a, double b, double c) {
        if (a + b + c == 180.0 && a > 0.0 && b > 0.0 && c > 0.0
                && sin(a * PI / 180.0) * sin(b * PI / 180.0) * sin(c * PI / 180.0) > 0.64) {
            return true; // target
        }
        return false;
    }

    public static boolean evenlySpaced(double a, double b, double c, double d) {
        if (b - a == c - b && c - b == d - c && sin(a) > 0.9 && sin(b) < -0.9 && sin(c) > 0.9
                && d * d > 200.0) {
            return true; // target
        }
        return false;
    }

    public static boolean weightedMean(double x, double y, double z) {
        if (0.25 * x + 0.75 * y == z && sqrt(x) > pow(y, 2.0) && atan(z) > 1.5 && y < -2.0) {
            return true; // target
        }
        return false;
    }

    // Chains

    public static boolean sevenSines(double a, double b, double c, double d, double e, double f,
            double g) {
        if (sin(a) > sin(b) && sin(b) > sin(c) && sin(c) > sin(d) && sin(d) > sin(e)
                && sin(e) > sin(f) && sin(f) > sin(g)) {
            return true; // target
        }
        return false;
    }

    public static boolean nineCosines(double a, double b, double c, double d, double e, double f,
            double g, double h, double i) {
        if (cos(a) > cos(b) && cos(b) > cos(c) && cos(c) > cos(d) && cos(d) > cos(e)
                && cos(e) > cos(f) && cos(f) > cos(g) && cos(g) > cos(h) && cos(h) > cos(i)) {
            return true; // target
        }
        return false;
    }

    public static boolean twelveSines(double a, double b, double c, double d, double e, double f,
            double g, double h, double i, double j, double k, double l) {
        if (sin(a) > sin(b) && sin(b) > sin(c) && sin(c) > sin(d) && sin(d) > sin(e)
                && sin(e) > sin(f) && sin(f) > sin(g) && sin(g) > sin(h) && sin(h) > sin(i)
                && sin(i) > sin(j) && sin(j) > sin(k) && sin(k) > sin(l)) {
            return true; // target
        }
        return false;
    }

    public static boolean sixteenSines(double a, double b, double c, double d, double e, double f,
            double g, double h, double i, double j, double k, double l, double m, double n,
            double o, double p) {
        if (sin(a) > sin(b) && sin(b) > sin(c) && sin(c) > sin(d) && sin(d) > sin(e)
                && sin(e) > sin(f) && sin(f) > sin(g) && sin(g) > sin(h) && sin(h) > sin(i)
                && sin(i) > sin(j) && sin(j) > sin(k) && sin(k) > sin(l) && sin(l) > sin(m)
                && sin(m) > sin(n) && sin(n) > sin(o) && sin(o) > sin(p)) {
            return true; // target
        }
        return false;
    }

    public static boolean twentySines(double a, double b, double c, double d, double e, double f,
            double g, double h, double i, double j, double k, double l, double m, double n,
            double o, double p, double q, double r, double s, double t) {
        if (sin(a) > sin(b) && sin(b) > sin(c) && sin(c) > sin(d) && sin(d) > sin(e)
                && sin(e) > sin(f) && sin(f) > sin(g) && sin(g) > sin(h) && sin(h) > sin(i)
                && sin(i) > sin(j) && sin(j) > sin(k) && sin(k) > sin(l) && sin(l) > sin(m)
                && sin(m) > sin(n) && sin(n) > sin(o) && sin(o) > sin(p) && sin(p) > sin(q)
                && sin(q) > sin(r) && sin(r) > sin(s) && sin(s) > sin(t)) {
            return true; // target
        }
        return false;
    }

    public static boolean twentyFourSines(double a, double b, double c, double d, double e,
            double f, double g, double h, double i, double j, double k, double l, double m,
            double n, double o, double p, double q, double r, double s, double t, double u,
            double v, double w, double x) {
        if (sin(a) > sin(b) && sin(b) > sin(c) && sin(c) > sin(d) && sin(d) > sin(e)
                && sin(e) > sin(f) && sin(f) > sin(g) && sin(g) > sin(h) && sin(h) > sin(i)
                && sin(i) > sin(j) && sin(j) > sin(k) && sin(k) > sin(l) && sin(l) > sin(m)
                && sin(m) > sin(n) && sin(n) > sin(o) && sin(o) > sin(p) && sin(p) > sin(q)
                && sin(q) > sin(r) && sin(r) > sin(s) && sin(s) > sin(t) && sin(t) > sin(u)
                && sin(u) > sin(v) && sin(v) > sin(w) && sin(w) > sin(x)) {
            return true; // target
        }
        return false;
    }

    // Ints and doubles together

    public static boolean wholeTurns(int n, double x) {
        if (sin(n * x) > 0.99 && cos(n + x) < -0.99 && n > 5) {
            return true; // target
        }
        return false;
    }

    public static boolean wholeExponent(int n, double x) {
        if (pow(x, n) > 1000.0 && pow(x, n) < 1001.0 && n > 3 && x < 0.0) {
            return true; // target
        }
        return false;
    }

    public static boolean fractionNearATangent(int m, int n, double x) {
        if ((double) m / n > tan(x) && (double) m / n < tan(x) + 0.001 && x > 1.0 && x < 1.2
                && n > 10) {
            return true; // target
        }
        return false;
    }

    public static boolean productOfCounts(int m, int n, double x) {
        if (m * n == 391 && m > 1 && n > m && log(x) > sqrt(m + n) && sin(x) > 0.5) {
            return true; // target
        }
        return false;
    }

    public static boolean remainderAndRoot(int m, int n, double x, double y) {
        if (n % 7 == 3 && sqrt(n * x) > 20.0 && exp(x) < 1.5 && m * y * y < -n) {
            return true; // target
        }
        return false;
    }

    // One exact equality between non-linear terms

    public static boolean sineMeetsCosine(double x, double y) {
        if (sin(x) == cos(y) && x > 0.1 && y > x) {
            return true; // target
        }
        return false;
    }

    public static boolean squareMeetsCube(double x, double y) {
        if (x * x == y * y * y && y > 1.5 && y < 1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean exponentialMeetsProduct(double x, double y, double z) {
        if (exp(x) == y * z && x > 1.0 && x < 100.0 && y > z) {
            return true; // target
        }
        return false;
    }

    public static boolean logMeetsRoot(double x, double y) {
        if (log(x) == sqrt(y) && y > 2.0 && y < 100.0) {
            return true; // target
        }
        return false;
    }

    public static boolean tangentMeetsQuotient(double x, double y, double z) {
        if (tan(x) == y / z && y > 3.0 && z < -1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean mirroredPowers(double x, double y) {
        if (pow(x, y) == pow(y, x) && x > y + 0.5 && y > 1.0 && x < 100.0) {
            return true; // target
        }
        return false;
    }

    public static boolean arcsineMeetsArccosine(double x, double y) {
        if (asin(x) == acos(y) && x > 0.2 && y > 0.2) {
            return true; // target
        }
        return false;
    }

    public static boolean bearingMeetsArctangent(double x, double y, double z) {
        if (atan2(y, x) == atan(z * z) && x > 2.0 && z > 1.1) {
            return true; // target
        }
        return false;
    }

    public static boolean sumOfSquares(double x, double y, double z) {
        if (x * x + y * y == z * z && x > 1.0 && y > x && z < 1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean lensFormula(double a, double b, double f) {
        if (1.0 / a + 1.0 / b == 1.0 / f && f > 2.0 && a > b && a < 100.0) {
            return true; // target
        }
        return false;
    }

    public static boolean waveMeetsDecay(double x, double y, double z) {
        if (sin(x) * cos(y) == exp(-z * z) && z > 0.5 && z < 2.0) {
            return true; // target
        }
        return false;
    }

    public static boolean ellipticCurve(double x, double y) {
        if (y * y == x * x * x - 2.0 * x + 5.0 && x > 2.5 && y < 0.0 && y > -1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean lawOfCosines(double a, double b, double c, double t) {
        if (c * c == a * a + b * b - 2.0 * a * b * cos(t) && a > 1.0 && b > a && c > b
                && c < 1000.0 && t > 0.5 && t < 1.5) {
            return true; // target
        }
        return false;
    }

    public static boolean lawOfSines(double a, double b, double s, double t) {
        if (a / sin(s) == b / sin(t) && a > b + 1.0 && a < 1000.0 && b > 1.0 && s > 0.0
                && t > 0.0 && s + t < 3.0) {
            return true; // target
        }
        return false;
    }

    public static boolean rootOfSineMeetsLog(double x, double y) {
        if (sqrt(sin(x)) == log(y) && y > 1.1 && x > 4.0) {
            return true; // target
        }
        return false;
    }

    public static boolean arcsineOfSumMeetsProduct(double w, double x, double y, double z) {
        if (asin(x + y) == z * w && x > 5.0 && z > 1.0 && w > 0.1) {
            return true; // target
        }
        return false;
    }

    public static boolean compoundInterest(int n, double r, double t) {
        if (pow(1.0 + r, n) == exp(t * r) && n > 2 && n < 100 && r > 0.01 && r < 1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean sixTermBalance(double a, double b, double c, double d, double e,
            double f) {
        if (sin(a) * exp(b) + log(c) == sqrt(d) * atan(e) - f * f && b > 1.0 && c > 2.0
                && f > 1.0) {
            return true; // target
        }
        return false;
    }

    // Several exact equalities at once

    public static boolean twoWavePairs(double a, double b, double c) {
        if (sin(a) == cos(b) && tan(c) == a * b && a > 0.2 && b > 1.0) {
            return true; // target
        }
        return false;
    }

    public static boolean circleAndHyperbola(double w, double x, double y, double z) {
        if (x * x + y * y == z * z && x * y == sqrt(w) && x > 1.0 && y > x && z < 100.0) {
            return true; // target
        }
        return false;
    }

    public static boolean polarCoordinates(double r, double t, double x, double y) {
        if (r * cos(t) == x * x && r * sin(t) == y * y * y && x > 1.0 && y > 1.0 && r < 1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean growthAndDecay(double w, double x, double y, double z) {
        if (exp(x) == y * y && log(y) == z * w && x > 1.0 && x < 20.0 && z > w) {
            return true; // target
        }
        return false;
    }

    public static boolean sharedProduct(double a, double b, double c, double d, double e) {
        if (a * b == c * d && a / c == sin(e) && a > 1.0 && b > a && c > b && c < 1000.0) {
            return true; // target
        }
        return false;
    }

    public static boolean threeLinks(double a, double b, double c, double d, double e) {
        if (sin(a) == b * b && cos(b) == sqrt(c) && exp(c) == d * e && b > 0.3 && d > e) {
            return true; // target
        }
        return false;
    }

    public static boolean threeSurfaces(double u, double v, double w, double x, double y,
            double z) {
        if (x * y == z * z && pow(x, u) == y * z && atan2(y, x) == sin(v) * w && x > 1.5
                && y > x + 1.0 && y < 100.0) {
            return true; // target
        }
        return false;
    }

    // A contradiction

    public static boolean largeProductInsideUnitCircle(double x, double y) {
        if (x * x + y * y < 1.0 && x * y > 1.0) {
            return true; // target
        }
        return false;
    }
}
