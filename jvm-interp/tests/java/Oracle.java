import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Prints, for each public static method of a class, what it returns or throws on this JVM. */
public final class Oracle {
    private Oracle() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        for (Method method : Class.forName(args[0]).getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers()) && Modifier.isStatic(method.getModifiers())) {
                String outcome;
                try {
                    outcome = show(method.invoke(null));
                } catch (InvocationTargetException e) {
                    outcome = "threw " + show(e.getCause());
                }
                System.out.println(method.getName() + " " + outcome);
            }
        }
    }

    /** One line of ASCII. */
    static String show(Object value) {
        String text = value instanceof Object[] ? Arrays.deepToString((Object[]) value) : String.valueOf(value);
        StringBuilder line = new StringBuilder();
        for (char c : text.toCharArray()) {
            line.append(c >= ' ' && c <= '~' ? String.valueOf(c) : "\\u" + Integer.toHexString(c));
        }
        return line.toString();
    }

    static Object[] all(Object... values) {
        return values;
    }

    interface Action {
        Object run() throws Exception;
    }

    /** The result, or the class of the exception. */
    static Object attempt(Action action) {
        try {
            return action.run();
        } catch (Exception | LinkageError | AssertionError e) {
            return e.getClass().getName();
        }
    }
}
