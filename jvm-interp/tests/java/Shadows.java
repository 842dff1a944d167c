import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

/** Methods of two symbolic values. */
final class Shadows {
    private Shadows() {}

    static int shared;
    int own;

    static int throughTheHeap(int x, int y) {
        Shadows holder = new Shadows();
        holder.own = x;
        shared = holder.own + 1;
        int[] copy = Arrays.copyOf(new int[] {shared}.clone(), 2);
        IntSupplier later = () -> copy[0] * y;
        return later.getAsInt();
    }

    static int throughCollections(int x, int y) {
        List<Integer> list = new ArrayList<>();
        list.add(x);
        Map<String, Long> map = new HashMap<>();
        map.put("k", (long) y);
        return list.get(0) - map.get("k").intValue();
    }

    static int cachedBox(int x, int y) {
        Integer symbolic = x;
        Integer plain = 3;
        Integer other = y;
        return symbolic == plain && symbolic != other ? plain : -1;
    }

    static int notLess(int x, int y) {
        return !((double) x < (double) y) ? 1 : 0;
    }

    static int divide(int x, int y) {
        return x / y;
    }

    static int choose(int x, int y) {
        switch (x) {
            case 1: return 10;
            case 300: return 20;
            default: return y;
        }
    }

    static int select(int x, int y) {
        return new int[] {7, y}[x];
    }

    static int selectReference(int x, int y) {
        return new String[] {"", "ab"}[x].length();
    }

    static int allocate(int x, int y) {
        long[] values = new long[x];
        values[1] = 0;
        return values.length;
    }

    static int library(int x, int y) {
        return (int) Math.sin(Math.abs(x));
    }

    static int text(int x, int y) {
        return ("x=" + x).length() + new StringBuilder().append(y).length();
    }

    static int symbolicString(int x, int y) {
        System.out.print("abc".substring(0, x));
        return 0;
    }

    static int copyPart(int x, int y) {
        int[] copy = new int[2];
        System.arraycopy(new int[] {y, y}, 0, copy, 0, x);
        return copy[0];
    }

    static int formatted(int x, int y) {
        return (String.format("%5d %.1f", x, y / 3.0) + Arrays.toString(new int[] {x}) + BigDecimal.valueOf(4))
            .length();
    }

    static int print(int x, int y) {
        System.out.print(x);
        System.out.println(y + 0.5);
        System.out.printf("%s%n", new Shadows() == null ? 0 : "\u00e9");
        System.err.println("dropped");
        return 0;
    }

    static int compareAndSet(int x, int y) {
        AtomicInteger cell = new AtomicInteger(x);
        cell.compareAndSet(7, y);
        return cell.updateAndGet(value -> value + 1);
    }

    static int intern(int x, int y) {
        return new String(new char[] {(char) x}).intern() == "a" ? 1 : 0;
    }

    static int lookUp(int x, int y) {
        return System.getProperty(new String(new char[] {(char) x})) == null ? 0 : 1;
    }

    static int copyFromSized(int x, int y) {
        int[] target = {5, 5};
        System.arraycopy(new int[x], 0, target, 0, y);
        return target[1];
    }

    static int helper(int x) {
        return x > 2 ? x * x : 0;
    }

    static int callsHelper(int x, int y) {
        return helper(x) + helper(5);
    }

    static int clock(int x, int y) {
        return (int) System.nanoTime() + (int) Math.random();
    }

    static int unseeded(int x, int y) {
        return new Random().nextInt();
    }

    static int length(int[] values) {
        return values.length + values[0];
    }
}
