import java.io.Serializable;
import java.util.*;
import java.util.function.*;

/** The language as of Java 8. */
public final class Language {
    private Language() {}

    interface Shape {
        double area();

        default String describe() { return "area " + area(); }

        static Shape unit() { return () -> 1; }
    }

    interface Named extends Shape {
        @Override default String describe() { return "named " + Shape.super.describe(); }
    }

    abstract static class Base implements Shape {
        int shadowed = 1;
        private int secret() { return 7; }
        int size() { return secret(); }
    }

    static class Square extends Base implements Named, Cloneable {
        int shadowed = 2;
        final long side;
        Square(long side) { this.side = side; }
        int secret() { return 8; }
        @Override int size() { return super.size() + secret(); }
        @Override public double area() { return side * side; }
        Square copy() throws CloneNotSupportedException { return (Square) clone(); }
    }

    enum Colour {
        RED, GREEN { @Override int weight() { return 2; } }, BLUE;
        int weight() { return 1; }
    }

    public static Object dispatch() throws CloneNotSupportedException {
        Square square = new Square(3);
        Base base = square;
        return Oracle.all(base.size(), base.describe(), base.shadowed, square.shadowed, square.copy().side,
            Shape.unit().describe());
    }

    public static Object switches() {
        StringBuilder out = new StringBuilder();
        for (int i : new int[] {Integer.MIN_VALUE, -2, -1, 0, 1, 2, 3, 4, 1000, Integer.MAX_VALUE}) {
            switch (i) { case -1: out.append('a'); break; case 0: case 1: out.append('b'); break;
                case 3: out.append('c'); break; default: out.append('-'); }
            switch (i) { case Integer.MIN_VALUE: out.append('x'); break; case 2: out.append('y'); break;
                case 1000: out.append('z'); break; default: }
        }
        for (String word : "Aa BB other".split(" ")) {
            switch (word) { case "Aa": out.append(1); break; case "BB": out.append(2); break; default: out.append(3); }
        }
        for (Colour colour : Colour.values()) {
            switch (colour) { case GREEN: out.append(colour.weight()); break; default: out.append(colour); }
        }
        return out;
    }

    static long counter;
    int narrow;
    long wide;

    public static Object stackShuffles() {
        Language self = new Language();
        int[] ints = {1, 2, 3};
        long[] longs = {4, 5, 6};
        int i = 0;
        long l = 9;
        counter = 0;
        int a = ints[i++] = ints[i++] += i++ + i;
        long b = longs[--i] = self.wide = counter = l++ + l;
        int c = self.narrow++ + ++self.narrow + (self.narrow = a);
        long d = longs[0]++ + self.wide-- + counter++ + (l = l * 2) + l;
        i = i++ + (i > 1 ? i-- : ++i) * i;
        self.hashCode();
        Math.abs(l);
        return Oracle.all(ints, longs, a, b, c, d, i, l, self.narrow, self.wide, counter);
    }

    public static Object arrays() {
        byte[] bytes = {(byte) 200, 1};
        char[] chars = {'a', (char) -1};
        short[] shorts = {(short) 40000};
        boolean[] flags = new boolean[2];
        float[] floats = {1.5f};
        bytes[1] += 127;
        chars[1]++;
        shorts[0] >>>= 1;
        flags[1] ^= true;
        floats[0] *= 3;
        double[][][] cube = new double[2][3][];
        cube[1][2] = new double[] {0.25};
        int[] moved = {1, 2, 3, 4, 5};
        System.arraycopy(moved, 0, moved, 1, 4);
        return Oracle.all(bytes, chars, shorts, flags, floats, cube, moved.clone(), new int[0][5], new String[2]);
    }

    public static Object typeTests() {
        Object[] values = {null, "s", 1, new int[0], new String[0], new int[0][], new Square(1), new Square[0][]};
        StringBuilder out = new StringBuilder();
        for (Object value : values) {
            for (boolean is : new boolean[] {value instanceof Object[], value instanceof Comparable[],
                value instanceof Serializable,
                value instanceof Cloneable, value instanceof Shape, value instanceof Shape[][],
                value instanceof long[], value instanceof Cloneable[]}) {
                out.append(is ? 1 : 0);
            }
            out.append(' ');
        }
        return out;
    }

    @SuppressWarnings("divzero")
    public static Object jvmExceptions() {
        int[] none = null;
        Object text = "s";
        Square nothing = null;
        Object[] strings = new String[1];
        return Oracle.all(
            Oracle.attempt(() -> 1 / 0), Oracle.attempt(() -> 1L % 0), Oracle.attempt(() -> none[0]),
            Oracle.attempt(() -> none.length),
            Oracle.attempt(() -> strings[1]), Oracle.attempt(() -> strings[-1] = "s"),
            Oracle.attempt(() -> strings[0] = 1),
            Oracle.attempt(() -> (Integer) text), Oracle.attempt(() -> new int[-1]),
            Oracle.attempt(() -> new int[0][-1]),
            Oracle.attempt(() -> nothing.side), Oracle.attempt(() -> nothing.size()),
            Oracle.attempt(() -> nothing.shadowed = 1),
            Oracle.attempt(() -> { throw null; }), Oracle.attempt(() -> { synchronized (nothing) { return 1; } }),
            Oracle.attempt(() -> { System.arraycopy(strings, 0, new int[1], 0, 1); return 1; }),
            Oracle.attempt(() -> { System.arraycopy(strings, 1, strings, 0, 1); return 1; }),
            Oracle.attempt(() -> { System.arraycopy(new Object[] {1}, 0, strings, 0, 1); return 1; }),
            Oracle.attempt(() -> new Language().clone()),
            Oracle.attempt(() -> { assert text == null : "on"; return 1; }));
    }

    public static Object handlers() {
        List<Object> log = new ArrayList<>();
        class Resource implements AutoCloseable {
            @Override public void close() { throw new IllegalStateException("close"); }
        }
        try {
            try (Resource resource = new Resource()) {
                throw new ArithmeticException("body " + (resource != null));
            } catch (IllegalStateException e) {
                log.add("wrong");
            } finally {
                log.add("finally");
            }
        } catch (RuntimeException e) {
            log.add(e);
            log.add(e.getSuppressed()[0]);
            log.add(new Error(e).getCause() == e);
            log.add(e.getStackTrace()[0].getMethodName());
        }
        return log;
    }

    public static Object uncaught() {
        throw new UnsupportedOperationException("told " + 1.5);
    }

    static final StringBuilder ORDER = new StringBuilder();

    static class Parent { static { ORDER.append("parent "); } }
    static class Child extends Parent { static int value = ORDER.append("child").length(); }
    static class Broken { static int value = Integer.parseInt("x"); }

    public static Object initialisers() {
        return Oracle.all(Child.value, ORDER, Oracle.attempt(() -> Broken.value));
    }

    public static Object boxes() {
        Integer small = 127, sameSmall = 127, large = 128, sameLarge = 128;
        Character letter = 'a', sameLetter = 'a';
        Boolean yes = true;
        Long wide = -128L;
        Double fraction = 0.5;
        return Oracle.all(small == sameSmall, large == sameLarge, large.equals(sameLarge), letter == sameLetter,
            yes == Boolean.TRUE,
            wide == Long.valueOf("-128"), fraction.hashCode(), small + fraction, Byte.valueOf((byte) -3),
            Short.valueOf((short) 300));
    }

    public static Object concatenation() {
        Object nothing = null;
        Object odd = new Object() { @Override public String toString() { return null; } };
        byte b = -1;
        char c = '\u20ac';
        float f = 0.1f;
        double d = 2e23;
        long l = Long.MIN_VALUE;
        boolean z = true;
        return "\1" + b + c + f + "\2" + d + l + z + nothing + odd + -(d - d) + d / 0 + (d - d + 9999999)
            + (f - f + 1e7f) + "\ud800\0" + Colour.RED;
    }

    public static Object interning() {
        String built = new StringBuilder("ab").append("c").toString();
        return Oracle.all(built == "abc", built.intern() == "abc", "abc".hashCode(),
            String.valueOf(built.isEmpty()) == "false");
    }

    static long widen(long value) { return value + 1; }

    interface Marker {}

    public static Object lambdas() {
        long captured = 5;
        double also = 0.5;
        IntToDoubleFunction closure = x -> x * captured + also;
        Function<Integer, Long> unboxes = Language::widen;
        ToDoubleFunction<String> widens = String::length;
        LongFunction<Square> constructs = Square::new;
        IntFunction<int[]> makesArray = int[]::new;
        Supplier<String> bound = "text"::toUpperCase;
        Consumer<List<Integer>> drops = List::size;
        drops.accept(new ArrayList<>());
        Runnable marked = (Runnable & Serializable & Marker) () -> {};
        Supplier<Supplier<Integer>> constant = () -> () -> 1;
        return Oracle.all(closure.applyAsDouble(2), unboxes.andThen(x -> -x).apply(3), widens.applyAsDouble("four"),
            constructs.apply(4).area(),
            makesArray.apply(2), bound.get(), marked instanceof Serializable, marked instanceof Marker,
            constant.get() == constant.get());
    }
}
