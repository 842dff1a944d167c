import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** Methods that allocate many times what they keep. */
public final class Garbage {
    private static final Object[] KEPT = new Object[1];
    private static long[] latest;

    private Garbage() {}

    private static final class Node {
        final int value;
        final Node next;

        Node(int value, Node next) {
            this.value = value;
            this.next = next;
        }
    }

    static long arrays(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            long[] values = new long[16];
            values[i % 16] = i;
            sum += values[3];
        }
        return sum;
    }

    static long[] replaceLatest(long value) {
        latest = new long[] {value};
        return latest.clone();
    }

    public static Object keepsWhatEachRootHolds() {
        KEPT[0] = new int[][] {{1, 2}, {3}};
        latest = new long[] {4};
        Object[] local = {"a" + latest[0], ("b" + latest[0]).intern()};
        int hash = local.hashCode();
        long sum = arrays(20_000);
        return Oracle.all(KEPT, latest, local, sum, hash == local.hashCode(), local[1] == "b4");
    }

    public static Object keepsSomeOfManyNodes() {
        Node kept = null;
        for (int i = 0; i < 100_000; i++) {
            Node node = new Node(i, kept);
            kept = i % 100 == 0 ? node : kept;
        }
        long sum = 0;
        for (; kept != null; kept = kept.next) {
            sum = sum * 31 + kept.value;
        }
        return sum;
    }

    public static Object allocatesInNativeMethods() {
        Map<Integer, String> recent = new HashMap<>();
        for (int i = 0; i < 4_000; i++) {
            recent.put(1000 + i % 7, new StringBuilder().append(i).append('x') + "y" + i);
            Array.newInstance(int.class, 20, 2);
        }
        return recent;
    }

    public static Object throwsAndCatches() {
        Exception first = null;
        for (int i = 0; i < 20_000; i++) {
            try {
                throw new IllegalStateException("number " + i);
            } catch (IllegalStateException e) {
                first = first == null ? e : first;
            }
        }
        return first.getMessage() + first.getStackTrace()[0].getMethodName();
    }

    public static Object collectsUnderANativeMethod() throws ReflectiveOperationException {
        LongSupplier held = new Node(5, null)::hashCode;
        Object sum = Garbage.class.getDeclaredMethod("arrays", int.class).invoke(null, 20_000);
        return Oracle.all(sum, held.getAsLong() == held.getAsLong());
    }

    public static Object makesLargeArrays() {
        long sum = 0;
        for (int i = 0; i < 30; i++) {
            sum += new long[30_000 + i].length;
        }
        return sum;
    }

    static void growsAmidGarbage() {
        List<long[]> all = new ArrayList<>();
        while (true) {
            all.add(new long[16]);
            arrays(3);
        }
    }

    static void spinsAfterGarbage() {
        arrays(8_000);
        while (latest == null) {
            KEPT[0] = null;
        }
    }
}
