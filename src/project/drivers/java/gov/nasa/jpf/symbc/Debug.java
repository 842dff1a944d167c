package gov.nasa.jpf.symbc;

import polywalk.Inputs;

/** Stands in for the class of Symbolic PathFinder. */
public final class Debug {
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

    public static String getSolvedPC() {
        return "";
    }
}
