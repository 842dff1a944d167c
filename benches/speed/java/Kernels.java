import java.lang.reflect.Method;

/** Five kernels. `main` prints the result of the one named, and the nanoseconds of its second run. */
public final class Kernels {
    private Kernels() {}

    public static long integerLoops() {
        long total = 0;
        for (int start = 1; start < 20_000; start++) {
            long n = start;
            while (n != 1) {
                n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
                total += start % 7;
            }
        }
        return total;
    }

    public static long doubles() {
        long inside = 0;
        for (double y = -1; y < 1; y += 0.01) {
            for (double x = -2; x < 1; x += 0.01) {
                double re = 0;
                double im = 0;
                int n = 0;
                while (n < 100 && re * re + im * im <= 4) {
                    double next = re * re - im * im + x;
                    im = 2 * re * im + y;
                    re = next;
                    n++;
                }
                inside += n;
            }
        }
        return inside;
    }

    public static long arrays() {
        int[] values = new int[2_500];
        for (int i = 0; i < values.length; i++) {
            values[i] = i * 7919 % 10_007;
        }
        for (int i = 1; i < values.length; i++) {
            int value = values[i];
            int j = i - 1;
            for (; j >= 0 && values[j] > value; j--) {
                values[j + 1] = values[j];
            }
            values[j + 1] = value;
        }
        return values[values.length / 2];
    }

    interface Counter {
        int next(int n);
    }

    static final class Down implements Counter {
        @Override
        public int next(int n) {
            return n - 1;
        }
    }

    static int fibonacci(Counter counter, int n) {
        return n < 2 ? n : fibonacci(counter, counter.next(n)) + fibonacci(counter, n - 2);
    }

    public static long calls() {
        return fibonacci(new Down(), 28);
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

    public static long allocation() {
        Vector sum = new Vector(0, 0);
        for (int i = 0; i < 300_000; i++) {
            int[] pair = {i, 1};
            sum = sum.plus(new Vector(pair[0], pair[1]));
        }
        return (long) (sum.x + sum.y);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method kernel = Kernels.class.getMethod(args[0]);
        kernel.invoke(null);
        long start = System.nanoTime();
        Object result = kernel.invoke(null);
        long elapsed = System.nanoTime() - start;
        System.out.println(result + " " + elapsed);
    }
}
