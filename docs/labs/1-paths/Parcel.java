/** Prices for parcels, in cents. */
public class Parcel {
    public static int price(int grams, boolean express) {
        int price = 400;
        if (grams > 2000) {
            price += 300;
        }
        if (express) {
            price *= 2;
        }
        if (grams < 100) {
            price -= 50;
        }
        return price;
    }

    public static boolean fitsLocker(int length, int width) {
        if (length > 0 && width > 0) {
            if (length + width < length) {
                throw new IllegalStateException("a sum is smaller than its part");
            }
            return length + width <= 90;
        }
        return false;
    }

    public static int sacks(int parcels) {
        int sacks = 0;
        for (int packed = 0; packed < parcels; packed += 10) {
            sacks++;
        }
        return sacks;
    }
}
