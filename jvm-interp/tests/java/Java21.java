import java.util.*;

/** What came with Java 18 to 21. */
public final class Java21 {
    private Java21() {}

    sealed interface Token {}
    enum Sign implements Token { PLUS, MINUS }
    record Pair(Object first, int second) implements Token {}

    static String describe(Object value) {
        return switch (value) {
            case null -> "null";
            case Integer i when i > 5 -> "large";
            case Integer i -> "small " + i;
            case Pair(String text, int count) when count > 0 -> text.repeat(count);
            case Pair(Pair inner, int count) -> describe(inner) + count;
            case Token token -> describeToken(token);
            case int[] array -> "array " + array.length;
            default -> "other";
        };
    }

    static String describeToken(Token token) {
        return switch (token) {
            case Sign.PLUS -> "+";
            case Sign.MINUS -> "-";
            case Pair pair -> "pair";
        };
    }

    public static Object patterns() {
        return Arrays.stream(new Object[] {null, 9, 2, new Pair("ab", 2), new Pair("ab", 0),
            new Pair(new Pair("c", 1), 7), Sign.PLUS, Sign.MINUS, new int[3], 1.5}).map(Java21::describe).toList();
    }

    public static Object constantsAmongPatterns() {
        List<Object> out = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            out.add(switch (Integer.valueOf(i)) { case 1 -> "one"; case Integer other -> other; });
            out.add(switch (Character.valueOf((char) ('a' + i))) { case 'a' -> "first"; case Character other -> other;
                });
            out.add(switch ("s" + i) { case "s1" -> 1; case String other -> other; });
            out.add(switch (Sign.values()[i]) { case MINUS -> -1; case Sign other -> other; });
        }
        return out;
    }

    public static Object library() {
        return Oracle.all(List.of(1, 2).reversed(), Math.clamp(7L, 1, 5), Math.ceilDiv(7, 2),
            Float.float16ToFloat(Float.floatToFloat16(0.1f)), Locale.of("de", "DE"));
    }
}
