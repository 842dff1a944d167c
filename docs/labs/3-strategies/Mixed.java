/** One method that suits a solver, one that suits random tests, and one that needs both. */
public class Mixed {
    public static boolean needle(int code) {
        return 3 * code + 7 == 370_370_374;
    }

    public static boolean haystack(long seed) {
        return scramble(seed) % 8 == 0;
    }

    public static int both(int code, long seed) {
        if (haystack(seed)) {
            return needle(code) ? 2 : 1;
        }
        return 0;
    }

    private static long scramble(long bits) {
        for (int round = 0; round < 20; round++) {
            bits = (bits ^ bits >>> 29) * (bits | 1) + 12_345;
        }
        return bits >>> 40;
    }
}
