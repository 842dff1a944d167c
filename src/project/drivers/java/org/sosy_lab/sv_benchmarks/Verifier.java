package org.sosy_lab.sv_benchmarks;

import polywalk.Inputs;

/** Stands in for the class of the SV-COMP benchmarks. */
public final class Verifier {
    private static final int MAX_STRING_LENGTH = 32;

    private Verifier() {}

    public static void assume(boolean condition) {
        Inputs.assume(condition);
    }

    public static boolean nondetBoolean() {
        return Inputs.nextBoolean("");
    }

    public static byte nondetByte() {
        return Inputs.nextByte("");
    }

    public static short nondetShort() {
        return Inputs.nextShort("");
    }

    public static char nondetChar() {
        return Inputs.nextChar("");
    }

    public static int nondetInt() {
        return Inputs.nextInt("");
    }

    public static long nondetLong() {
        return Inputs.nextLong("");
    }

    public static float nondetFloat() {
        return Inputs.nextFloat("");
    }

    public static double nondetDouble() {
        return Inputs.nextDouble("");
    }

    /** The string ends before the first character that is zero, as it does when the test's values are used up. */
    public static String nondetString() {
        char[] letters = new char[MAX_STRING_LENGTH];
        int length = 0;
        while (length < letters.length && (letters[length] = Inputs.nextChar("")) != 0) {
            length++;
        }
        return new String(letters, 0, length);
    }
}
