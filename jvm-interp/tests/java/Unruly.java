import java.io.*;
import java.math.BigInteger;
import java.nio.file.*;
import java.util.*;
import java.util.function.*;

/** Code that only the interpreter may run. */
final class Unruly {
    private Unruly() {}

    static void spin() {
        for (int i = 0; i != 3; i = (i + 2) % 10) {
            Math.abs(i);
        }
    }

    static long ticks;

    static void count() {
        while (ticks >= 0) {
            ticks++;
        }
    }

    static void waitForClock() {
        while (System.nanoTime() > 0) {}
    }

    static int settle(int n) {
        while (n > 0) {
            n--;
        }
        return n;
    }

    static void repeat() {
        for (int i = 0; i < 100_000; i++) {
            settle(2);
        }
    }

    static void recurse() {
        try {
            recurse();
        } catch (StackOverflowError e) {
            return;
        }
    }

    static void recurseThroughNatives() {
        System.out.println(new Object() {
            @Override public String toString() { return String.format("%s", this); }
        });
    }

    static void printForEver() {
        for (double x = 0.1; ; x++) {
            System.out.printf("%f", x);
        }
    }

    static void catchForEver() {
        while (true) {
            try {
                throw new Error();
            } catch (Error e) {
                ticks++;
            }
        }
    }

    static void hoard() {
        List<long[]> all = new ArrayList<>();
        while (true) {
            all.add(new long[10_000]);
        }
    }

    static void exit() { System.exit(3); }
    static void halt() { Runtime.getRuntime().halt(-4); }
    static void readFile() throws IOException { new FileReader("none").close(); }
    static void writeFile() throws IOException { Files.write(Paths.get("none"), new byte[1]); }
    static void deleteFile() { new File("none").delete(); }
    static void openSocket() throws IOException { new java.net.Socket().close(); }
    static void startProcess() throws IOException { new ProcessBuilder("none").start(); }
    static void readInput() { new Scanner(System.in).nextInt(); }
    static void setProperty() { System.setProperty("a", "b"); }
    static void setLocale() { Locale.setDefault(Locale.ROOT); }
    static native void callNative();
    static void startThread() { new Thread(() -> {}).start(); }
    static void runInParallel() { java.util.stream.IntStream.range(0, 1000).parallel().sum(); }

    static final class Endless {
        static int value;
        static { spin(); }
    }

    static void initialiseEndlessly() { Endless.value++; }

    static final class State {
        static int counter = 5;
        static final int[] TABLE = {1};
        static final Map<String, List<Integer>> NESTED
            = new HashMap<>(Collections.singletonMap("k", new ArrayList<>()));
        static final Map<String, BigInteger> READ = new HashMap<>(Collections.singletonMap("k",
            BigInteger.ONE.shiftLeft(99)));
        static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();
        static int restored;
        static { System.out.println("initialised"); }
    }

    static int mutate() {
        State.TABLE[0]++;
        State.NESTED.get("k").add(1);
        State.READ.values().iterator().next().bitLength();
        State.LOCAL.set(1);
        State.restored++;
        State.restored--;
        return ++State.counter + State.TABLE[0] + State.NESTED.get("k").size();
    }

    static final class Seeded {
        static final double VALUE = Math.exp(Math.random());
    }

    static double readSeeded() { return Seeded.VALUE; }

    static String clock() { return "" + System.currentTimeMillis() % 1000; }
    static String random() { return "" + new Random().nextInt(); }
    static String identityHash() { return new Object().toString(); }
    static String locale() { return String.format("%.1f", 0.5); }
    static String machine() { return System.getProperty("user.home"); }
    static String nanPayload() { return "" + Double.doubleToRawLongBits(Math.sqrt(-1)); }
    static String steady() { return String.format(Locale.ROOT, "%.1f ", 0.5) + 0.1 + Double.NaN
            + new TreeSet<>(Arrays.asList(2, 1)); }

    static String jvmText() {
        try {
            return "" + (new int[0])[1];
        } catch (RuntimeException e) {
            return e.getMessage();
        }
    }

    static int divide(int by) { return 1 / by; }
    static int reject(int by) { throw new IllegalArgumentException("by " + by); }
    static double applyTwice(DoubleUnaryOperator f) { return f.andThen(f).applyAsDouble(3); }
}
