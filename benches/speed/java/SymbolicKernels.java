/**
 * The five kernels on inputs, from which every value but loop counters is computed. Each is short enough to be
 * traced to its end.
 */
public final class SymbolicKernels {
    private SymbolicKernels() {}

    public static long integerLoops(long a, long b) {
        long total = b;
        for (int i = 0; i < 1_500; i++) {
            a = (a * 31 + b) ^ (a >> 7);
            total += a % 7;
            if (i % 10 == 0 && total < a) {
                b -= total;
            }
        }
        return total;
    }

    public static long doubles(long a, long b) {
        double x = a * -0.01;
        double y = b * 0.01;
        double re = x;
        double im = y;
        for (int n = 0; n < 1_000 && (n % 10 != 0 || re * re + im * im <= 4); n++) {
            double next = re * re - im * im + x;
            im = 2 * re * im + y;
            re = next;
        }
        return (long) (re * 1e9);
    }

    public static long arrays(long a, long b) {
        long[] values = new long[100];
        for (int i = 0; i < values.length; i++) {
            values[i] = a;
            a = a * b + a;
        }
        for (int pass = 0; pass < 30; pass++) {
            for (int i = 1; i < values.length; i++) {
                values[i] = values[i] - values[i - 1] * b;
            }
        }
        return values[values.length - 1];
    }

    interface Step {
        long next(long n);
    }

    static final class Triple implements Step {
        @Override
        public long next(long n) {
            return n * 3;
        }
    }

    static long spread(Step step, int depth, long a, long b) {
        return depth < 2 ? a : spread(step, depth - 1, step.next(a), b) + spread(step, depth - 2, a ^ b, a);
    }

    public static long calls(long a, long b) {
        return spread(new Triple(), 16, a, b);
    }

    static final class Vector {
        final double x;
        final double y;

        Vector(double x, double y) {
            this.x = x;
            this.y = y;
        }

        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y);
        }
    }

    public static long allocation(long a, long b) {
        Vector sum = new Vector(a, b);
        for (int i = 0; i < 1_500; i++) {
            long[] pair = {a += b, b};
            sum = sum.plus(new Vector(pair[0], pair[1]));
        }
        return (long) (sum.x + sum.y);
    }
}
