import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;

/** Reads and writes numbers, text and results. */
final class Values {
    private static final int MAX_ARRAY_ITEMS = 16;
    private static final int MAX_ARRAY_DEPTH = 3;

    private Values() {}

    static String readText(DataInputStream in) throws IOException {
        char[] units = new char[in.readInt()];
        for (int i = 0; i < units.length; i++) {
            units[i] = in.readChar();
        }
        return new String(units);
    }

    static String[] readTexts(DataInputStream in) throws IOException {
        String[] texts = new String[in.readInt()];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = readText(in);
        }
        return texts;
    }

    static void writeText(DataOutputStream out, String text) throws IOException {
        out.writeInt(text.length());
        out.writeChars(text);
    }

    static Object readNumber(DataInputStream in) throws IOException {
        int descriptor = in.readByte();
        long raw = in.readLong();
        switch (descriptor) {
            case 'Z': return raw != 0;
            case 'B': return (byte) raw;
            case 'C': return (char) raw;
            case 'S': return (short) raw;
            case 'I': return (int) raw;
            case 'J': return raw;
            case 'F': return Float.intBitsToFloat((int) raw);
            default: return Double.longBitsToDouble(raw);
        }
    }

    static void write(DataOutputStream out, Object value, boolean primitive, int depth) throws IOException {
        if (value == null) {
            out.writeByte('N');
        } else if (descriptorOf(value) != 0) {
            out.writeByte(primitive ? 'S' : 'B');
            out.writeByte(descriptorOf(value));
            out.writeLong(rawBits(value));
        } else if (value instanceof String) {
            out.writeByte('T');
            writeText(out, (String) value);
        } else if (value instanceof Enum) {
            out.writeByte('E');
            writeText(out, ((Enum<?>) value).getDeclaringClass().getName());
            writeText(out, ((Enum<?>) value).name());
        } else if (value.getClass().isArray() && depth < MAX_ARRAY_DEPTH) {
            writeArray(out, value, depth);
        } else {
            out.writeByte('O');
        }
    }

    private static void writeArray(DataOutputStream out, Object array, int depth) throws IOException {
        int count = Math.min(Array.getLength(array), MAX_ARRAY_ITEMS);
        out.writeByte('A');
        writeText(out, array.getClass().getName());
        out.writeInt(Array.getLength(array));
        out.writeInt(count);
        for (int i = 0; i < count; i++) {
            write(out, Array.get(array, i), array.getClass().getComponentType().isPrimitive(), depth + 1);
        }
    }

    private static char descriptorOf(Object value) {
        switch (value.getClass().getName()) {
            case "java.lang.Boolean": return 'Z';
            case "java.lang.Byte": return 'B';
            case "java.lang.Character": return 'C';
            case "java.lang.Short": return 'S';
            case "java.lang.Integer": return 'I';
            case "java.lang.Long": return 'J';
            case "java.lang.Float": return 'F';
            case "java.lang.Double": return 'D';
            default: return 0;
        }
    }

    private static long rawBits(Object box) {
        switch (descriptorOf(box)) {
            case 'Z': return (Boolean) box ? 1 : 0;
            case 'C': return (Character) box;
            case 'F': return Float.floatToRawIntBits((Float) box) & 0xffffffffL;
            case 'D': return Double.doubleToRawLongBits((Double) box);
            default: return ((Number) box).longValue();
        }
    }
}
