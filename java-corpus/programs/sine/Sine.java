package sine;

/** Computes the sine from the bits of its argument, and prints each decision. */
public final class Sine {
    private static final long SIGN_BIT = 0x8000000000000000L;
    private static final long MANTISSA_BITS = 0x000fffffffffffffL;
    private static final long HALF_PI_MANTISSA = 0x000921fb54442d18L;
    private static final int BIAS = 1023;
    private static final int NOT_FINITE = 0x7ff;

    /** Sums to pi/2. All pieces but the last have 24 bits, so that their multiples are exact. */
    private static final double[] HALF_PI_PIECES = {
        0x1.921fb4p+0, 0x1.4442d0p-24, 0x1.846988p-48, 0x1.8cc51701b839ap-72
    };

    /** The reduced argument is {@code head + tail}. */
    private double head;
    private double tail;

    public double sin(double x) {
        long bits = Double.doubleToRawLongBits(x);
        boolean negative = (bits & SIGN_BIT) != 0;
        int exponent = exponentOf(x);
        long mantissa = bits & MANTISSA_BITS;

        if (exponent == NOT_FINITE) {
            System.out.println(mantissa == 0 ? "infinite" : "not a number");
            return Double.NaN;
        }
        if (exponent == 0) {
            System.out.println(mantissa == 0 ? "zero" : "subnormal");
            return x;
        }
        if (exponent < BIAS - 27) {
            System.out.println("tiny");
            return x;
        }
        if (exponent >= BIAS + 52) {
            System.out.println("huge: no precision is left");
            return 0.0;
        }

        double result;
        if (exponent == BIAS && mantissa == HALF_PI_MANTISSA) {
            System.out.println("a right angle");
            result = 1.0;
        } else {
            double magnitude = Double.longBitsToDouble(bits & ~SIGN_BIT);
            if (exponent >= BIAS + 29) {
                System.out.println("large: dropping whole turns");
                magnitude -= Math.floor(magnitude / (2.0 * Math.PI)) * (2.0 * Math.PI);
            }
            result = evaluate(reduce(magnitude));
        }
        return negative ? -result : result;
    }

    /** Takes quarter turns off x until at most an eighth of a turn is left, and counts them. */
    private int reduce(double x) {
        head = x;
        tail = 0.0;
        if (x <= Math.PI / 4.0) {
            System.out.println("no reduction");
            return 0;
        }
        double quarters = Math.floor(x * (2.0 / Math.PI) + 0.5);
        for (double piece : HALF_PI_PIECES) {
            subtract(quarters * piece);
        }
        if (exponentOf(x) - exponentOf(head) > 40) {
            System.out.println("close to a multiple of pi/2");
            double sum = head + tail;
            tail -= sum - head;
            head = sum;
        }
        if (head > Math.PI / 4.0) {
            System.out.println("one quarter too few");
            shift(1.0);
            quarters++;
        } else if (head < -Math.PI / 4.0) {
            System.out.println("one quarter too many");
            shift(-1.0);
            quarters--;
        }
        return (int) quarters;
    }

    private void shift(double direction) {
        for (double piece : HALF_PI_PIECES) {
            subtract(direction * piece);
        }
    }

    /** Subtracts from the head, and keeps the rounding error in the tail. */
    private void subtract(double amount) {
        double difference = head - amount;
        if (Math.abs(head) >= Math.abs(amount)) {
            tail += (head - difference) - amount;
        } else {
            tail += head - (difference + amount);
        }
        head = difference;
    }

    private double evaluate(int quarters) {
        System.out.println("quadrant " + (quarters & 3));
        switch (quarters & 3) {
            case 0:
                return sineNearZero();
            case 1:
                return cosineNearZero();
            case 2:
                return -sineNearZero();
            default:
                return -cosineNearZero();
        }
    }

    private double sineNearZero() {
        if (exponentOf(head) < BIAS - 27) {
            System.out.println("at a root");
            return head + tail;
        }
        double square = head * head;
        double series = 1.0;
        for (int n = 17; n > 3; n -= 2) {
            series = 1.0 - series * square / (n * (n - 1));
        }
        return head + (tail * (1.0 - square / 2.0) - head * square * series / 6.0);
    }

    private double cosineNearZero() {
        if (exponentOf(head) < BIAS - 27) {
            System.out.println("at a peak");
            return 1.0;
        }
        double square = head * head;
        double series = 1.0;
        for (int n = 18; n > 2; n -= 2) {
            series = 1.0 - series * square / (n * (n - 1));
        }
        return 1.0 - (square * series / 2.0 + head * tail);
    }

    private static int exponentOf(double x) {
        return (int) (Double.doubleToRawLongBits(x) >>> 52) & NOT_FINITE;
    }
}
