import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;

/** Answers polywalk's requests over standard input and output. src/host/wire.rs is the other end. */
public final class Helper {
    private static final long REPLAY_LIMIT_NANOS = 20_000_000_000L;

    private final DataInputStream in =
            new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private URL[] classPath;
    private Loader sharedLoader;
    private volatile Long replayStart;

    private Helper() {}

    public static void main(String[] arguments) throws IOException {
        new Helper().serve();
        Runtime.getRuntime().halt(0);
    }

    private void serve() throws IOException {
        Replay.typeIn("");
        System.setOut(new PrintStream(printed, true, "UTF-8"));
        startWatchdog();
        out.writeBytes("polywalk-helper\n");
        out.flush();
        String[] entries = Values.readTexts(in);
        classPath = new URL[entries.length];
        for (int i = 0; i < classPath.length; i++) {
            classPath[i] = new File(entries[i]).toURI().toURL();
        }
        sharedLoader = new Loader(classPath);
        for (int request = in.read(); request >= 0; request = in.read()) {
            if (request == 'M') {
                evaluate();
            } else if (request == 'P') {
                preload(Values.readTexts(in), sharedLoader);
            } else {
                replay();
            }
            out.flush();
        }
    }

    /** Nothing can stop a thread that loops, so the whole JVM ends, and polywalk starts another. */
    private void startWatchdog() {
        Thread watchdog = new Thread("watchdog") {
            @Override
            public void run() {
                for (Long start = null; start == null || System.nanoTime() - start < REPLAY_LIMIT_NANOS; ) {
                    java.util.concurrent.locks.LockSupport.parkNanos(500_000_000L);
                    start = replayStart;
                }
                Runtime.getRuntime().halt(1);
            }
        };
        watchdog.setDaemon(true);
        watchdog.start();
    }

    private static void preload(String[] classes, ClassLoader from) {
        Thread preloader = new Thread("preloader") {
            @Override
            public void run() {
                for (String name : classes) {
                    try {
                        // Listing a class's methods verifies it, and doesn't initialise it.
                        Class.forName(name, false, from).getDeclaredMethods();
                    } catch (ClassNotFoundException | RuntimeException | LinkageError leftToTheReplay) {
                        continue;
                    }
                }
            }
        };
        preloader.setDaemon(true);
        preloader.start();
    }

    private void evaluate() throws IOException {
        boolean strict = in.readBoolean();
        String function = Values.readText(in);
        double a = in.readDouble();
        double b = in.readDouble();
        out.writeLong(Double.doubleToRawLongBits(MathFunctions.evaluate(strict, function, a, b)));
    }

    private void replay() throws IOException {
        boolean isIsolated = in.readBoolean();
        byte[] script = new byte[in.readInt()];
        in.readFully(script);
        Loader loader = isIsolated ? new Loader(classPath) : sharedLoader;
        Thread.currentThread().setContextClassLoader(loader);
        replayStart = System.nanoTime();
        new Replay(loader, printed).run(new DataInputStream(new ByteArrayInputStream(script)), out);
        replayStart = null;
        Replay.typeIn("");
        if (isIsolated) {
            loader.close();
        }
    }
}
