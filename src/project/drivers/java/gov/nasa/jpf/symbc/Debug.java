package gov.nasa.jpf.symbc;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import polywalk.Inputs;

/** Stands in for the class of Symbolic PathFinder. */
public final class Debug {
    private static final int MAX_STRING_LENGTH = 16;

    private Debug() {}

    public static int makeSymbolicInteger(String name) {
        return Inputs.nextInt(name);
    }

    public static long makeSymbolicLong(String name) {
        return Inputs.nextLong(name);
    }

    public static short makeSymbolicShort(String name) {
        return Inputs.nextShort(name);
    }

    public static byte makeSymbolicByte(String name) {
        return Inputs.nextByte(name);
    }

    public static char makeSymbolicChar(String name) {
        return Inputs.nextChar(name);
    }

    public static boolean makeSymbolicBoolean(String name) {
        return Inputs.nextBoolean(name);
    }

    public static double makeSymbolicReal(String name) {
        return Inputs.nextDouble(name);
    }

    /** The string ends before the first character that is zero. */
    public static String makeSymbolicString(String name) {
        char[] letters = new char[MAX_STRING_LENGTH];
        int length = 0;
        while (length < letters.length && (letters[length] = Inputs.nextChar(name)) != 0) {
            length++;
        }
        return new String(letters, 0, length);
    }

    public static String makeSymbolicString(String name, int length) {
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) {
            letters[i] = Inputs.nextChar(name);
        }
        return new String(letters);
    }

    public static Object makeSymbolicNull(String name) {
        return null;
    }

    /** Gives null, or the object with new values in its fields. */
    public static Object makeSymbolicRef(String name, Object object) {
        if (!Inputs.nextBoolean("")) {
            return null;
        }
        makeFieldsSymbolic(name, object);
        return object;
    }

    /** Makes an input of each primitive field that isn't static or final, in the order of their names. */
    public static void makeFieldsSymbolic(String name, Object object) {
        for (Class<?> type = object.getClass(); !type.getName().startsWith("java."); type = type.getSuperclass()) {
            Map<String, Field> fields = new TreeMap<>();
            for (Field field : type.getDeclaredFields()) {
                if (field.getType().isPrimitive() && (field.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0) {
                    fields.put(field.getName(), field);
                }
            }
            for (Field field : fields.values()) {
                try {
                    field.setAccessible(true);
                    assignInput(field, object);
                } catch (IllegalAccessException closed) {
                    throw new IllegalStateException(closed);
                }
            }
        }
    }

    private static void assignInput(Field field, Object object) throws IllegalAccessException {
        Class<?> type = field.getType();
        if (type == boolean.class) {
            field.setBoolean(object, Inputs.nextBoolean(""));
        } else if (type == byte.class) {
            field.setByte(object, Inputs.nextByte(""));
        } else if (type == short.class) {
            field.setShort(object, Inputs.nextShort(""));
        } else if (type == char.class) {
            field.setChar(object, Inputs.nextChar(""));
        } else if (type == int.class) {
            field.setInt(object, Inputs.nextInt(""));
        } else if (type == long.class) {
            field.setLong(object, Inputs.nextLong(""));
        } else if (type == float.class) {
            field.setFloat(object, Inputs.nextFloat(""));
        } else {
            field.setDouble(object, Inputs.nextDouble(""));
        }
    }

    public static int addSymbolicInt(int value, String name) {
        return Inputs.nextInt(name);
    }

    public static byte addSymbolicByte(byte value, String name) {
        return Inputs.nextByte(name);
    }

    public static char addSymbolicChar(char value, String name) {
        return Inputs.nextChar(name);
    }

    public static double addSymbolicDouble(double value, String name) {
        return Inputs.nextDouble(name);
    }

    public static boolean addSymbolicBoolean(boolean value, String name) {
        return Inputs.nextBoolean(name);
    }

    public static void assume(boolean condition) {
        Inputs.assume(condition);
    }

    public static void printPC(String message) {
        System.out.println(message);
    }

    public static void printHeapPC(String message) {
        System.out.println(message);
    }

    public static void printSymbolicRef(Object object, String message) {
        System.out.println(message);
    }

    public static String getSolvedPC() {
        return "";
    }

    public static String getPC_prefix_notation() {
        return "";
    }

    /** No state has been seen before, so no run is cut short. */
    public static boolean matchAbstractState(Object state) {
        return false;
    }

    public static String getSymbolicIntegerValue(int value) {
        return String.valueOf(value);
    }

    public static String getSymbolicLongValue(long value) {
        return String.valueOf(value);
    }

    public static String getSymbolicShortValue(short value) {
        return String.valueOf(value);
    }

    public static String getSymbolicByteValue(byte value) {
        return String.valueOf(value);
    }

    public static String getSymbolicCharValue(char value) {
        return String.valueOf(value);
    }

    public static String getSymbolicRealValue(double value) {
        return String.valueOf(value);
    }

    public static String getSymbolicBooleanValue(boolean value) {
        return String.valueOf(value);
    }

    public static String getSymbolicStringValue(String value) {
        return String.valueOf(value);
    }

    public static boolean isSymbolicInteger(int value) {
        return true;
    }

    public static boolean isSymbolicLong(long value) {
        return true;
    }

    public static boolean isSymbolicShort(short value) {
        return true;
    }

    public static boolean isSymbolicByte(byte value) {
        return true;
    }

    public static boolean isSymbolicChar(char value) {
        return true;
    }
}
