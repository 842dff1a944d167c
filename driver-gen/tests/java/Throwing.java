import java.io.IOException;

/** Methods whose `throws` clauses make a test hard to compile. */
public final class Throwing {
    private Throwing() {}

    public static void declared() throws IOException {
        throw new IOException();
    }

    public static void undeclared() {
        Throwing.<RuntimeException>generic();
    }

    @SuppressWarnings("unchecked")
    public static <E extends Throwable> void generic() throws E {
        throw (E) new IOException();
    }

    public static void print() throws Throwable {
        System.out.print("done");
    }
}
