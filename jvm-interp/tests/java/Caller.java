import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Calls static methods on raw bits. A line of the file has a class, a name, a descriptor and many calls' arguments. */
public final class Caller {
    private Caller() {}

    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split(" ");
            Class<?>[] types = MethodType.fromMethodDescriptorString(words[2],
                Caller.class.getClassLoader()).parameterArray();
            Method method = Class.forName(words[0].replace('/', '.')).getMethod(words[1], types);
            StringBuilder results = new StringBuilder();
            for (int next = 3; next < words.length; ) {
                Object[] arguments = new Object[types.length];
                for (int i = 0; i < types.length; i++) {
                    arguments[i] = fromBits(types[i], Long.parseLong(words[next++]));
                }
                try {
                    results.append(toBits(method.invoke(null, arguments))).append(' ');
                } catch (InvocationTargetException e) {
                    results.append(e.getCause().getClass().getName().replace('.', '/')).append(' ');
                }
            }
            System.out.println(results);
        }
    }

    private static Object fromBits(Class<?> type, long bits) {
        if (type == double.class) return Double.longBitsToDouble(bits);
        if (type == float.class) return Float.intBitsToFloat((int) bits);
        if (type == int.class) return (int) bits;
        return bits;
    }

    private static Object toBits(Object value) {
        if (value instanceof Double) return ((Double) value).isNaN()
            ? "NaN" : (Object) Double.doubleToLongBits((Double) value);
        if (value instanceof Float) return ((Float) value).isNaN()
            ? "NaN" : (Object) (Float.floatToIntBits((Float) value) & 0xFFFFFFFFL);
        if (value instanceof Character) return (int) (Character) value;
        if (value instanceof Boolean) return (Boolean) value ? 1 : 0;
        return value;
    }
}
