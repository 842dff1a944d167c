package polywalk;

import java.lang.reflect.Array;

/** The values that a test supplies to a driver which asks for its inputs by calls. Past their end it gets zeros. */
public final class Inputs {
    /** The queues, latest first. */
    private static Inputs latest;

    private final Inputs earlier = latest;
    private final String name;
    private final Object values;
    private final int length;
    private int taken;

    private Inputs(String name, Object values) {
        this.name = name;
        this.values = values;
        this.length = Array.getLength(values);
    }

    /** Queues an array of primitives for the calls that ask for their type. */
    public static Inputs supply(Object values) {
        return supply("", values);
    }

    /** Queues an array of primitives for the calls that ask for their type under this name. */
    public static Inputs supply(String name, Object values) {
        latest = new Inputs(name, values);
        return latest;
    }

    public static void assume(boolean condition) {
        if (!condition) {
            reject();
        }
    }

    public static boolean nextBoolean(String name) {
        Inputs queue = queue(name, boolean[].class);
        return queue == null ? false : ((boolean[]) queue.values)[queue.taken++];
    }

    public static byte nextByte(String name) {
        Inputs queue = queue(name, byte[].class);
        return queue == null ? 0 : ((byte[]) queue.values)[queue.taken++];
    }

    public static short nextShort(String name) {
        Inputs queue = queue(name, short[].class);
        return queue == null ? 0 : ((short[]) queue.values)[queue.taken++];
    }

    public static char nextChar(String name) {
        Inputs queue = queue(name, char[].class);
        return queue == null ? 0 : ((char[]) queue.values)[queue.taken++];
    }

    public static int nextInt(String name) {
        Inputs queue = queue(name, int[].class);
        return queue == null ? 0 : ((int[]) queue.values)[queue.taken++];
    }

    public static long nextLong(String name) {
        Inputs queue = queue(name, long[].class);
        return queue == null ? 0 : ((long[]) queue.values)[queue.taken++];
    }

    public static float nextFloat(String name) {
        Inputs queue = queue(name, float[].class);
        return queue == null ? 0 : ((float[]) queue.values)[queue.taken++];
    }

    public static double nextDouble(String name) {
        Inputs queue = queue(name, double[].class);
        return queue == null ? 0 : ((double[]) queue.values)[queue.taken++];
    }

    /** The queue of this name if it has a value left, or else the one without a name. */
    private static Inputs queue(String name, Class<?> type) {
        Inputs queue = latest;
        while (queue != null && !(queue.values.getClass() == type && queue.name.equals(name))) {
            queue = queue.earlier;
        }
        if (queue == null || queue.taken == queue.length) {
            return "".equals(name) ? null : queue("", type);
        }
        return isInStaticInitialiser() ? null : queue;
    }

    /** An initialiser runs in whichever test comes first, so it must not take that test's values. */
    private static boolean isInStaticInitialiser() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>")) {
                return true;
            }
        }
        return false;
    }

    /** polywalk drops a run that gets here, so a test does only once the driver has changed. */
    private static void reject() {
        throw new Error("the test's inputs no longer meet the driver's assumptions");
    }
}
