import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.*;
import java.util.stream.*;

/** What came with Java 9 to 17. */
public final class Java17 {
    private Java17() {}

    sealed interface Expression {}
    record Literal(double value, long count, char mark, boolean flag) implements Expression {}
    record Sum(Expression left, Expression right) implements Expression {
        Sum {
            Objects.requireNonNull(left, "left");
        }
    }
    record Empty() {}

    public static Object records() {
        Literal one = new Literal(Double.NaN, -1, 'x', true);
        Sum sum = new Sum(one, null);
        return Oracle.all(sum, new Empty(), sum.hashCode(),
            sum.equals(new Sum(new Literal(Double.NaN, -1, 'x', true), null)), sum.equals(one), sum.equals(null),
            new Literal(0.0, 0, 'x', true).equals(new Literal(-0.0, 0, 'x', true)),
            Oracle.attempt(() -> new Sum(null, one)), Sum.class.isRecord(), Expression.class.isSealed(),
            sum.left() instanceof Literal literal && literal.flag());
    }

    static String setOrder() {
        return Set.of(1, 2).toString();
    }

    private int hidden = 3;
    private static long total;

    final class Inner {
        private int peek() { return hidden; }
    }

    public static Object nestmates() {
        int value = switch (new Java17().new Inner().peek()) {
            case 3 -> {
                try {
                    yield Integer.parseInt("x");
                } catch (NumberFormatException e) {
                    yield 4;
                }
            }
            default -> 0;
        };
        return value;
    }

    public static Object varHandles() throws ReflectiveOperationException {
        VarHandle field = MethodHandles.lookup().findVarHandle(Java17.class, "hidden", int.class);
        VarHandle shared = MethodHandles.lookup().findStaticVarHandle(Java17.class, "total", long.class);
        VarHandle element = MethodHandles.arrayElementVarHandle(double[].class);
        Java17 self = new Java17();
        double[] values = {1};
        shared.setVolatile(2);
        return Oracle.all(field.compareAndSet(self, 3, 5), field.getAndAdd(self, 2), (long) field.get(self),
            shared.getAndBitwiseOr(5L), total,
            element.compareAndExchange(values, 0, 1.0, 2.0), values, Oracle.attempt(() -> element.get(values, 1)));
    }

    public static Object library() {
        return Oracle.all(List.of(1, 2, 3), new TreeSet<>(Set.of(3, 1, 2)), new TreeMap<>(Map.of("a", 1, "b", 2)),
            Stream.of(1, 2).toList(), " x ".strip().repeat(2), "%.1f".formatted(0.25),
            "a\nb".lines().count(), Arrays.mismatch(new long[20], new long[21]),
            Arrays.compare(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9}, new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 0}),
            Math.multiplyHigh(-3, Long.MAX_VALUE), HexFormat.of().formatHex(new byte[] {-1}),
            Oracle.attempt(() -> Objects.checkIndex(3, 3)), Runtime.version().feature(),
            new java.math.BigDecimal(2).sqrt(java.math.MathContext.DECIMAL64), new Random(1).nextDouble(2, 3));
    }
}
