import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Jazzer's way into the methods that the file "methods" lists, one {@code a.B#name(int,double[])} on each line.
 *
 * <p>The first byte picks a method. Each number has nine bytes, so that a mutation moves no other: one picks
 * between raw bits, which comparisons with constants can be copied into, and small or special values.
 */
public final class Harness {
    private static final double[] SPECIAL = {
        0.0, -0.0, 1.0, -1.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        Double.MAX_VALUE, Double.MIN_VALUE, Double.MIN_NORMAL, Float.MAX_VALUE, Float.MIN_VALUE,
    };
    private static final long[] EXTREME = {Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
    private static final int MAX_ARRAY_LENGTH = 6;
    private static final int NULL_ARRAY = 255;
    private static final int INPUT_BYTES = 1024;

    private static final List<Method> METHODS = new ArrayList<>();
    private static Watchdog watchdog;

    private Harness() {}

    public static void fuzzerInitialize() throws IOException, ClassNotFoundException {
        for (String label : Files.readAllLines(Path.of("methods"))) {
            Class<?> owner = Class.forName(label.substring(0, label.indexOf('#')));
            METHODS.add(Arrays.stream(owner.getMethods()).filter(m -> label(m).equals(label)).findAny().orElseThrow());
        }
        watchdog = new Watchdog(Thread.currentThread());
    }

    public static void fuzzerTestOneInput(byte[] data) {
        ByteBuffer input = ByteBuffer.wrap(Arrays.copyOf(data, INPUT_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        Method method = METHODS.get(Byte.toUnsignedInt(input.get()) % METHODS.size());
        watchdog.attempt(() -> {
            Object[] arguments = Arrays.stream(method.getParameterTypes()).map(type -> read(type, input)).toArray();
            boolean isStatic = Modifier.isStatic(method.getModifiers());
            return method.invoke(isStatic ? null : method.getDeclaringClass().getConstructor().newInstance(), arguments);
        });
    }

    private static String label(Method method) {
        String types = Arrays.stream(method.getParameterTypes()).map(Class::getTypeName).collect(Collectors.joining(","));
        return method.getDeclaringClass().getName() + "#" + method.getName() + "(" + types + ")";
    }

    private static Object read(Class<?> type, ByteBuffer input) {
        int kind = Byte.toUnsignedInt(input.get());
        if (type.isArray()) {
            return kind == NULL_ARRAY ? null : readArray(type.getComponentType(), kind % (MAX_ARRAY_LENGTH + 1), input);
        }
        long bits = input.getLong();
        switch (type.getName()) {
            case "double": return floating(kind, bits, Double.longBitsToDouble(bits));
            case "float": return (float) floating(kind, bits, Float.intBitsToFloat((int) bits));
            case "long": return integer(kind, bits);
            case "int": return (int) integer(kind, bits);
            case "short": return (short) integer(kind, bits);
            case "char": return (char) integer(kind, bits);
            case "byte": return (byte) bits;
            default: return (bits & 1) != 0;
        }
    }

    private static Object readArray(Class<?> element, int length, ByteBuffer input) {
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, read(element, input));
        }
        return array;
    }

    private static double floating(int kind, long bits, double raw) {
        switch (kind % 8) {
            case 0, 1, 2: return raw;
            case 3, 4: return bits * 0x1p-60;
            case 5: return bits * 0x1p-52;
            case 6: return (byte) bits;
            default: return SPECIAL[Math.floorMod(bits, SPECIAL.length)];
        }
    }

    private static long integer(int kind, long bits) {
        switch (kind % 8) {
            case 4, 5: return (byte) bits;
            case 6: return (short) bits;
            case 7: return EXTREME[Math.floorMod(bits, EXTREME.length)];
            default: return bits;
        }
    }
}
