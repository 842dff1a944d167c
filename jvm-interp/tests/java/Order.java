import java.util.ArrayList;
import java.util.List;

/** Static initialisers that see, change or need other classes. */
class Order {
    static final List<String> NAMES = new ArrayList<>();
    static int limit = 3;
    static int depth;

    static class Registers { static { NAMES.add("a"); } static void use() {} }
    static class Texts { static final String NAME = "limit"; static int one() { return 1; } }
    static class Copies { static final int LIMIT = limit * Texts.one(); }
    static class Greets { static { System.out.println("hello"); } static void use() {} }
    static class Shape { static final Shape UNIT = new Square(); static int sides = 4; }
    static class Square extends Shape {}
    static class Hen { static int eggs = Egg.count + 1; }
    static class Egg { static int count = Hen.eggs + 1; }

    static int count() { return NAMES.size(); }
    static int register() { Registers.use(); return NAMES.size(); }
    static int readCopy() { return Copies.LIMIT; }
    static int changeThenCopy() { limit = 7; return Copies.LIMIT; }
    static int nest() { depth++; return depth--; }
    static int greet() { Greets.use(); return 0; }
    static int sides() { return Shape.sides; }
    static int eggs() { return Hen.eggs; }
}
