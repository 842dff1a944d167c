package gov.nasa.jpf.vm;

import java.util.HashMap;
import java.util.Map;
import polywalk.Inputs;

/** Stands in for the class of Java PathFinder. */
public final class Verify {
    private static final String CHOICE = "choice";
    private static Map<Integer, Integer> counters;

    private Verify() {}

    public static boolean getBoolean() {
        return Inputs.nextBoolean("");
    }

    public static boolean getBoolean(boolean falseFirst) {
        return getBoolean();
    }

    public static boolean randomBool() {
        return getBoolean();
    }

    /** An input outside the range is wrapped into it, so that every input makes a run. */
    public static int getInt(int min, int max) {
        Inputs.assume(min <= max);
        int value = Inputs.nextInt(CHOICE);
        if (value >= min && value <= max) {
            return value;
        }
        return (int) (min + (value & 0xFFFFFFFFL) % ((long) max - min + 1));
    }

    public static int random(int max) {
        return getInt(0, max);
    }

    public static int getInt(String name) {
        return Inputs.nextInt(name);
    }

    public static double getDouble(String name) {
        return Inputs.nextDouble(name);
    }

    public static int getIntFromList(int... values) {
        return values[random(values.length - 1)];
    }

    public static long getLongFromList(long... values) {
        return values[random(values.length - 1)];
    }

    public static float getFloatFromList(float... values) {
        return values[random(values.length - 1)];
    }

    public static double getDoubleFromList(double... values) {
        return values[random(values.length - 1)];
    }

    public static void ignoreIf(boolean condition) {
        Inputs.assume(!condition);
    }

    public static void assertTrue(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }

    public static void assertTrue(String message, boolean condition) {
        if (!condition) {
            throw new AssertionError(message);
        }
    }

    public static int getCounter(int id) {
        return counters == null ? 0 : counters.getOrDefault(id, 0);
    }

    public static void setCounter(int id, int value) {
        if (counters == null) {
            counters = new HashMap<>();
        }
        counters.put(id, value);
    }

    public static void resetCounter(int id) {
        setCounter(id, 0);
    }

    public static int incrementCounter(int id) {
        setCounter(id, getCounter(id) + 1);
        return getCounter(id);
    }

    public static boolean isRunningInJPF() {
        return true;
    }

    public static void print(String text) {
        System.out.print(text);
    }

    public static void println(String text) {
        System.out.println(text);
    }

    public static void println() {
        System.out.println();
    }

    // The rest only steer JPF's own search.

    public static void beginAtomic() {}

    public static void endAtomic() {}

    public static void breakTransition(String reason) {}

    public static void interesting(boolean condition) {}

    public static void boring(boolean condition) {}

    public static void addComment(String comment) {}
}
