package cute;

import polywalk.Inputs;

/** Stands in for the class of jCUTE. */
public final class Cute {
    public static final Input input = new Input() {};

    private Cute() {}

    public static void Assume(boolean condition) {
        Inputs.assume(condition);
    }

    public static void Assert(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }
}
