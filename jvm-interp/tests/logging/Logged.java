import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.MarkerManager;
import org.apache.logging.log4j.ThreadContext;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.MarkerFactory;

/** Each nested class logs through one library, and says what its logger answers. */
public final class Logged {
    private Logged() {}

    /** The answers go on the last line, after whatever the loggers print. */
    public static void main(String[] names) throws ReflectiveOperationException {
        StringBuilder answers = new StringBuilder();
        for (String name : names) {
            answers.append(Class.forName(name).getDeclaredMethod("answers").invoke(null));
        }
        System.out.println(answers);
    }

    static final class Slf4j {
        private static final org.slf4j.Logger LOG = LoggerFactory.getLogger(Logged.class);

        static String answers() {
            MDC.putCloseable("key", "value").close();
            LOG.info(MarkerFactory.getMarker("audit"), "{} and {}", 1, 2.5);
            LOG.atWarn().addArgument(3).log("fluent {}");
            return LOG.getName() + LOG.isTraceEnabled() + LOG.isDebugEnabled() + LOG.isErrorEnabled() + MDC.get("key");
        }
    }

    static final class Log4j {
        private static final org.apache.logging.log4j.Logger LOG = LogManager.getLogger(Logged.class);

        static String answers() {
            StringBuilder supplied = new StringBuilder();
            ThreadContext.put("key", "value");
            LOG.traceEntry();
            LOG.error(MarkerManager.getMarker("audit"), "{}", 1);
            LOG.error("{}", () -> supplied.append("error"));
            LOG.log(Level.INFO, () -> supplied.append("info"));
            LOG.atError().log("fluent");
            ThreadContext.clearAll();
            String names = LOG.getName() + LogManager.getLogger("named").getName() + LogManager.getRootLogger().getName();
            return names + LOG.getLevel() + LOG.isWarnEnabled() + LOG.isErrorEnabled() + LOG.isEnabled(Level.FATAL)
                    + supplied + LOG.traceExit("done {}", "result") + LOG.throwing(new Exception("e")).getMessage();
        }
    }

    static final class Commons {
        private static final Log LOG = LogFactory.getLog(Logged.class);

        static String answers() {
            LOG.warn("message", new Exception());
            return "" + LOG.isDebugEnabled() + LOG.isInfoEnabled() + LOG.isErrorEnabled();
        }
    }
}
