/** The inexact functions, called directly so that the JVM's intrinsics apply. */
final class MathFunctions {
    private MathFunctions() {}

    static double evaluate(boolean strict, String function, double a, double b) {
        switch (function) {
            case "sin": return strict ? StrictMath.sin(a) : Math.sin(a);
            case "cos": return strict ? StrictMath.cos(a) : Math.cos(a);
            case "tan": return strict ? StrictMath.tan(a) : Math.tan(a);
            case "asin": return strict ? StrictMath.asin(a) : Math.asin(a);
            case "acos": return strict ? StrictMath.acos(a) : Math.acos(a);
            case "atan": return strict ? StrictMath.atan(a) : Math.atan(a);
            case "exp": return strict ? StrictMath.exp(a) : Math.exp(a);
            case "expm1": return strict ? StrictMath.expm1(a) : Math.expm1(a);
            case "log": return strict ? StrictMath.log(a) : Math.log(a);
            case "log10": return strict ? StrictMath.log10(a) : Math.log10(a);
            case "log1p": return strict ? StrictMath.log1p(a) : Math.log1p(a);
            case "sinh": return strict ? StrictMath.sinh(a) : Math.sinh(a);
            case "cosh": return strict ? StrictMath.cosh(a) : Math.cosh(a);
            case "tanh": return strict ? StrictMath.tanh(a) : Math.tanh(a);
            case "cbrt": return strict ? StrictMath.cbrt(a) : Math.cbrt(a);
            case "atan2": return strict ? StrictMath.atan2(a, b) : Math.atan2(a, b);
            case "pow": return strict ? StrictMath.pow(a, b) : Math.pow(a, b);
            case "hypot": return strict ? StrictMath.hypot(a, b) : Math.hypot(a, b);
            default: throw new IllegalArgumentException(function);
        }
    }
}
