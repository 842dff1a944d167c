import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** Ends a call that runs for long. Jazzer's own time limit would end the whole campaign. It needs a JDK before 20. */
final class Watchdog extends Thread {
    /** Of processor time. A replay allows more, so that no input that Jazzer finished is cut short. */
    private static final long LIMIT_NANOS = Long.getLong("limit.millis", 2) * 1_000_000;

    /** A stop that arrives while a class is verified would hit its initialiser, and leave it broken. */
    private static final long CALM_NANOS = 200_000_000;

    private final Thread worker;
    private long calls;
    private boolean isRunning;
    private boolean hasStopped;

    Watchdog(Thread worker) {
        this.worker = worker;
        setDaemon(true);
        start();
    }

    /** What the call throws is no reason to end, unless a class is broken and only a new JVM can go on. */
    void attempt(Callable<Object> call) {
        try {
            try {
                begin();
                call.call();
            } finally {
                end();
            }
        } catch (Throwable outcome) {
            end();
            if (outcome.getCause() instanceof NoClassDefFoundError broken) {
                throw broken;
            }
        }
    }

    private synchronized void begin() {
        calls++;
        isRunning = true;
    }

    private synchronized void end() {
        isRunning = false;
        if (hasStopped) {
            hasStopped = false;
            // A stop that is still on its way arrives here, rather than in Jazzer's code.
            LockSupport.parkNanos(100_000);
        }
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    public void run() {
        long watchedCall = -1;
        long since = 0;
        long classes = 0;
        long lastLoad = 0;
        while (true) {
            LockSupport.parkNanos(1_000_000);
            long now = ManagementFactory.getThreadMXBean().getThreadCpuTime(worker.getId());
            long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
            lastLoad = loaded == classes ? lastLoad : now;
            classes = loaded;
            synchronized (this) {
                if (calls != watchedCall || !isRunning || now - lastLoad < CALM_NANOS) {
                    watchedCall = calls;
                    since = now;
                } else if (now - since > LIMIT_NANOS) {
                    since = now;
                    if (!isLoadingClass()) {
                        hasStopped = true;
                        worker.stop();
                    }
                }
            }
        }
    }

    /** A class whose loading, initialiser or linking is cut short stays broken. */
    private boolean isLoadingClass() {
        for (StackTraceElement frame : worker.getStackTrace()) {
            if (frame.getMethodName().matches("<clinit>|loadClass|linkCallSite")) {
                return true;
            }
        }
        return false;
    }
}
