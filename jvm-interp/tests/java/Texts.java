import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Scanner;

/** Methods on text that the tests give shadows, and classes that stand for a test's anonymous ones. */
final class Texts {
    private Texts() {}

    static int second(String text) { return text.charAt(1); }
    static int length(String text) { return text.length(); }
    static int trimmed(String text) { return text.trim().charAt(0); }
    static int rest(String text) { return text.substring(1).toCharArray()[0]; }
    static int field(String text) { return text.split(",")[1].charAt(0); }
    static int comma(String text) { return text.indexOf(','); }
    static boolean starts(String text) { return text.startsWith("0123456789"); }
    static boolean isYes(String text) { return Objects.equals(text, "yes"); }
    static boolean isSameAsYes(String text) { return text == "yes"; }

    static int parseInt(String text) { return Integer.valueOf(text.trim()); }
    static int parseHex(String text) { return Integer.parseInt(text, 16); }
    static int parseByte(String text) { return Byte.parseByte(text); }
    static long parseLong(String text) { return Long.parseLong(text); }
    static float parseFloat(String text) { return Float.parseFloat(text); }
    static double parseDouble(String text) { return Double.valueOf(text); }
    static long parseDecimal(String text) { return new BigDecimal(text).movePointRight(2).longValue(); }

    static int difference(String text) {
        String[] parts = text.split(",");
        Integer.parseInt(parts[0]);
        return Integer.parseInt(parts[0]) - Integer.parseInt(parts[1]);
    }

    static double scan(String text) { return scan(new Scanner(text)); }
    static double scanInput() { return scan(new Scanner(System.in)); }

    private static double scan(Scanner in) {
        in.nextLine();
        return in.hasNextInt() ? in.nextInt() + in.nextDouble() : in.nextLong();
    }

    static int readByte() throws IOException { return System.in.read(); }
    static String readLine() throws IOException {
        return new BufferedReader(new InputStreamReader(System.in, "UTF-8")).readLine();
    }

    static String nameOf(Class<?> type) { return type.getName(); }

    abstract static class Shape {
        final int first = sides();

        abstract int sides();

        static int sidesOf(Shape shape) { return shape.first; }
        static String name(Shape shape) { return shape.getClass().getName(); }
        static String simpleName(Shape shape) { return shape.getClass().getSimpleName(); }
        static String isAnonymous(Shape shape) { return "" + shape.getClass().isAnonymousClass(); }
    }

    static Shape shape(int sides) {
        return new Shape() {
            @Override
            int sides() { return sides + 1000; }
        };
    }
}
