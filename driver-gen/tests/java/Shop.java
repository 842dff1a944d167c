import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** Classes to build, and then tests that build them. */
class Shop {
    enum Size { SMALL }

    static class Item {
        static final Item NONE = null;
        static Item latest;

        Item(String name, long cents) {}
        Item(BigDecimal price, Size size) {}

        static Item of(boolean isNew, char grade, Double weight) { return null; }
        static Item weighing(double[][] parts) { return null; }
        static Item bundle(List<Item> items) { return null; }
        static Item numbered(int number) { return null; }
        static Item tagged(Object tag) { return null; }
    }

    static class Order {
        Order add(Item item) { return this; }
        Item total() { return null; }
    }
}

class BuildingTest {
    static final Shop.Item FIELD = Shop.Item.numbered(9);

    @Test
    void builds() {
        int cents = 250;
        Shop.Item tea = new Shop.Item("tea", cents);
        new Shop.Item("tea", 250);
        new Shop.Item(new BigDecimal("1.5"), Shop.Size.SMALL);
        Shop.Item.of(true, 'a', 2.0);
        Shop.Item.weighing(new double[][] {{1, 2}, null});
        for (int i = 0; i < 3; i++) {
            Assertions.assertNull(Shop.Item.bundle(Arrays.asList(tea, Shop.Item.NONE)));
        }
    }

    @Test
    void chains() {
        Shop.Order order = new Shop.Order();
        order.add(null);
        order.total();
    }
}

class UnusableTest {
    static class Helper {}

    @Test
    void dependsOnMoreThanConstants(boolean flag) {
        Shop.Item.numbered(flag ? 1 : 2);
        for (int i = 0; i < 3; i++) {
            Shop.Item.numbered(i);
        }
        int chosen = 1;
        if (flag) {
            chosen = 2;
        }
        Shop.Item.numbered(chosen);
        Shop.Item.tagged(new int[] {1, chosen});
        Shop.Item.tagged(Shop.Item.latest);
    }

    @Test
    void usesTests() {
        Shop.Item.tagged(new Helper());
        Shop.Item.tagged(BuildingTest.FIELD);
        Shop.Item.tagged(Assertions.fail());
        Shop.Item.tagged(new Object() {});
    }

    @Test
    void isTooLarge() {
        Shop.Item.tagged(new int[1_000_000_000]);
        int[] half = new int[100];
        Shop.Item.tagged(new int[][] {half, half});
    }
}
