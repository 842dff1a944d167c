import java.io.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.math.*;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.text.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.logging.*;
import java.util.regex.*;
import java.util.stream.*;

/** The class library as of Java 8, run from the JDK's own bytecode. */
public final class Library {
    private Library() {}

    public static Object lists() {
        List<Integer> list = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            list.add(i * 37 % 101);
        }
        list.removeIf(x -> x % 3 == 0);
        list.sort(Comparator.reverseOrder());
        Deque<Integer> deque = new ArrayDeque<>(list.subList(0, 5));
        deque.addFirst(-1);
        return Oracle.all(list, deque, new LinkedList<>(deque).hashCode(), new PriorityQueue<>(list).poll(),
            list.toArray(new Integer[0]).length,
            Oracle.attempt(() -> list.get(500)), Oracle.attempt(() -> Collections.unmodifiableList(list).add(1)));
    }

    enum Day { MON, TUE, WED }

    public static Object maps() {
        Map<Object, Integer> map = new HashMap<>();
        for (long i = 0; i < 80; i++) {
            map.merge(i << 32 | i, 1, Integer::sum);
            map.merge("k" + i % 7, 1, Integer::sum);
        }
        Map<Day, Double> days = new EnumMap<>(Day.class);
        days.put(Day.valueOf("TUE"), 0.5);
        TreeMap<String, Integer> sorted = new TreeMap<>(Collections.singletonMap("b", 2));
        sorted.put("a", 1);
        Map<Object, Integer> weak = new WeakHashMap<>(sorted);
        return Oracle.all(map.size(), map.get("k3"), map.get(5L << 32 | 5), days,
            EnumSet.complementOf(EnumSet.of(Day.MON)), sorted.headMap("b"),
            new LinkedHashSet<>(sorted.values()), weak.get("a"), new Hashtable<>(sorted),
            BitSet.valueOf(new long[] {77}), new IdentityHashMap<>(days).size());
    }

    public static Object sorting() {
        double[] values = new Random(1).doubles(400).toArray();
        values[7] = Double.NaN;
        values[9] = -0.0;
        Arrays.sort(values);
        int[] ints = new Random(2).ints(300, 0, 50).sorted().toArray();
        return Oracle.all(Arrays.hashCode(values), Arrays.binarySearch(ints, 25),
            Arrays.equals(new double[] {1, 2, 3}, new double[] {1, 2, 4}),
            Arrays.equals(new long[] {1, 2, 3}, new long[] {1, 5, 3}),
            Arrays.equals(new float[] {1, 0f, 3}, new float[] {1, -0f, 3}),
            Arrays.equals(new double[] {1, Double.NaN, 3}, new double[] {1, Double.longBitsToDouble(-1), 3}),
            Arrays.equals(values, values.clone()), Arrays.equals(ints, new int[300]),
            Arrays.copyOfRange(ints, 10, 14), Arrays.toString(Arrays.copyOf(values, 3)));
    }

    public static Object format() {
        return Oracle.all(String.format("%.2f", 3.14159),
            String.format("%,12.3f|%-6d|%06x|%e|%s|%b|%c|%%|%g", 1234567.891, 42, 255, 1e-5, "s", true, 'c', 0.5),
            String.format(Locale.GERMANY, "%,.2f", 1234.5), String.format(Locale.FRANCE, "%,d", 1234567),
            String.format(Locale.ROOT, "%5.1f", new BigDecimal("2.25")),
            Oracle.attempt(() -> String.format("%d", 1.5)));
    }

    public static Object numberFormats() throws ParseException {
        List<Object> out = new ArrayList<>();
        for (Locale locale : new Locale[] {Locale.ROOT, Locale.US, Locale.UK, Locale.GERMANY, Locale.FRANCE,
            Locale.ITALY, Locale.JAPAN, Locale.CHINA, Locale.KOREA}) {
            NumberFormat format = NumberFormat.getInstance(locale);
            Collections.addAll(out, format.format(-12345.6789), format.format(Double.NaN), format.format(1 / 0.0),
                format.parse(format.format(1.5)),
                NumberFormat.getPercentInstance(locale).format(0.256),
                NumberFormat.getIntegerInstance(locale).format(2.5));
        }
        Collections.addAll(out, new DecimalFormat("0.00E0").format(12345), new DecimalFormat().format(1234.56789),
            MessageFormat.format("{0} is less than {1,number,#.#} in {2}", 1234.5, 7.25, "x"));
        return out;
    }

    public static Object strings() {
        String text = "Stra\u00dfe \u03a9mega, 12.5;x";
        Matcher matcher = Pattern.compile("(\\d+)\\.(\\d+)").matcher(text);
        return Oracle.all(text.toUpperCase(Locale.ROOT), text.toLowerCase(), text.split("[,;]\\s*"),
            text.replace("e", "EE"), text.indexOf("mega"), matcher.find() ? matcher.group(2) : "",
            text.getBytes(StandardCharsets.UTF_8), new String(text.getBytes(StandardCharsets.UTF_8),
            StandardCharsets.UTF_8), String.join("-", "a", "b"),
            new StringBuffer(text).reverse().insert(0, 1.5f), text.chars().filter(Character::isLetter).count(),
            text.compareToIgnoreCase("STR"),
            new StringTokenizer(text).countTokens(), Base64.getEncoder().encodeToString(new byte[] {1, 2, 3, 4}),
            Oracle.attempt(() -> text.charAt(99)));
    }

    public static Object parsing() {
        return Oracle.all(Double.parseDouble("1.7976931348623157e308"), Double.valueOf("0x1.8p1"),
            Float.parseFloat(" 1e-45 "), Long.parseLong("-ff", 16), Integer.decode("010"),
            Double.toString(Double.MIN_VALUE), Double.toHexString(0.1), Long.toBinaryString(-5),
            Long.toUnsignedString(-1), Integer.toString(-77, 3),
            Oracle.attempt(() -> Integer.parseInt("1.0")), new Scanner("3 4.5").nextInt());
    }

    public static Object scanners() {
        Scanner plain = new Scanner("-1,234 -2.5E1 1,000.5 NaN ff 9 x\nrest");
        Scanner german = new Scanner("1.234 2,5 1.500").useLocale(java.util.Locale.GERMANY);
        return Oracle.all(plain.nextInt(), plain.nextDouble(), plain.nextDouble(), plain.nextFloat(), plain.nextInt(16),
                plain.nextLong(), plain.hasNextInt(), Oracle.attempt(plain::nextDouble), plain.nextLine(),
                german.nextInt(), german.nextDouble(), german.nextDouble());
    }

    public static Object exactMath() {
        return Oracle.all(Math.floorMod(-7, 3), Math.floorDiv(-7L, 2L),
            Oracle.attempt(() -> Math.addExact(Integer.MAX_VALUE, 1)), Math.ulp(1.0), Math.nextUp(1f),
                Math.scalb(1.5, 70),
            Math.getExponent(1e-310), Math.toRadians(90), Long.reverse(5), Integer.highestOneBit(100),
            StrictMath.copySign(2.0, -Double.NaN), Double.compare(0.0, -0.0));
    }

    public static Object bigNumbers() {
        BigInteger big = BigInteger.valueOf(3).pow(300);
        BigDecimal price = new BigDecimal("19.99").multiply(BigDecimal.valueOf(0.075)).setScale(3,
            RoundingMode.HALF_EVEN);
        return Oracle.all(big, big.modPow(big, BigInteger.valueOf(1_000_000_007)), big.gcd(BigInteger.valueOf(81)),
            big.doubleValue(), big.shiftRight(400).toString(16),
            BigInteger.valueOf(1_000_003).isProbablePrime(20), price, new BigDecimal(0.1),
            BigDecimal.ONE.divide(new BigDecimal(7), MathContext.DECIMAL128),
            price.doubleValue(), Oracle.attempt(() -> BigDecimal.ONE.divide(new BigDecimal(3))));
    }

    public static Object seededRandom() {
        Random random = new Random(42);
        List<Integer> list = Arrays.asList(1, 2, 3, 4, 5);
        Collections.shuffle(list, random);
        return Oracle.all(list, random.nextInt(100), random.nextLong(), random.nextDouble(),
            (float) random.nextGaussian(), new SplittableRandom(7).nextInt(1000));
    }

    public static Object unseededRandom() {
        return Oracle.all(Math.random() < 1, new Random().nextInt(5) < 5, ThreadLocalRandom.current().nextInt(3, 4),
            new SplittableRandom().nextDouble() >= 0,
            new java.security.SecureRandom().nextInt(1), UUID.randomUUID().version(),
            System.nanoTime() <= System.nanoTime(), Instant.now().getEpochSecond() > 0);
    }

    public static Object streams() {
        return Oracle.all(IntStream.rangeClosed(1, 20).filter(x -> x % 2 == 1).mapToDouble(Math::sqrt).sum(),
            Stream.of("a", "bb", "cc", "a").distinct().collect(Collectors.groupingBy(String::length, TreeMap::new,
            Collectors.joining("+"))),
            Stream.iterate(1L, x -> x * 3).limit(10).flatMap(x -> Stream.of(x, -x)).sorted().skip(15)
            .collect(Collectors.toList()),
            DoubleStream.of(1, 2.5, 4).summaryStatistics(), Stream.<Integer>empty().max(Integer::compare),
            Optional.of(2).map(x -> x * x));
    }

    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[] {5});
    static final AtomicIntegerFieldUpdater<Library> UPDATER = AtomicIntegerFieldUpdater.newUpdater(Library.class,
            "updated");
    volatile int updated;

    public static Object concurrency() throws Exception {
        ConcurrentMap<Integer, String> map = new ConcurrentHashMap<>();
        for (int i = 0; i < 40; i++) {
            map.computeIfAbsent(i % 30, String::valueOf);
        }
        AtomicReference<String> reference = new AtomicReference<>("a");
        AtomicBoolean flag = new AtomicBoolean();
        LongAdder adder = new LongAdder();
        adder.add(4);
        Lock lock = new ReentrantLock();
        lock.lock();
        lock.unlock();
        Lock read = new ReentrantReadWriteLock().readLock();
        read.lock();
        LOCAL.get()[0]++;
        return Oracle.all(map, new AtomicLong(5).addAndGet(3), new AtomicInteger().updateAndGet(x -> x + 2),
            reference.compareAndSet("a", "b"), reference.getAndSet("c"),
            flag.compareAndSet(false, true), flag, adder, LOCAL.get(), new AtomicIntegerArray(3).addAndGet(1, 9),
            new AtomicReferenceArray<>(new String[] {"x"}).get(0),
            new CopyOnWriteArrayList<>(map.keySet()).size(), new ConcurrentLinkedQueue<>(map.values()).poll(),
            new ConcurrentSkipListMap<>(map).lastKey(),
            UPDATER.incrementAndGet(new Library()), new SoftReference<>("s").get(), TimeUnit.SECONDS.toMillis(2));
    }

    static final Logger LOG = Logger.getLogger(Library.class.getName());

    public static Object logging() {
        LOG.fine("dropped " + 1);
        LOG.log(Level.FINER, "{0}", 2);
        List<String> supplied = new ArrayList<>();
        LOG.fine(() -> "" + supplied.add("fine"));
        LOG.info(() -> "" + supplied.add("info"));
        return Oracle.all(supplied, LOG.getName(), LOG.isLoggable(Level.FINE), LOG.isLoggable(Level.WARNING),
            Level.INFO);
    }

    public static Object resources() throws IOException {
        Properties properties = new Properties();
        try (InputStream stream = Library.class.getResourceAsStream("/messages.properties")) {
            properties.load(stream);
        }
        InputStream stream = Library.class.getClassLoader().getResourceAsStream("messages_fr.properties");
        ResourceBundle french = ResourceBundle.getBundle("messages", Locale.FRANCE);
        return Oracle.all(properties.getProperty("small"),
            new BufferedReader(new InputStreamReader(stream, "UTF-8")).readLine(),
                Library.class.getResourceAsStream("none"),
            french.getString("small"), french.getString("large"), french.getLocale(),
            ResourceBundle.getBundle("messages").getString("small"),
            Oracle.attempt(() -> ResourceBundle.getBundle("none", Locale.US)));
    }

    public static Object bytes() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeDouble(0.1);
        out.writeShort(-2);
        out.writeUTF("\u00e9");
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        ByteBuffer buffer = ByteBuffer.allocate(16).putInt(1, -5).order(ByteOrder.LITTLE_ENDIAN).putFloat(8, 1.5f);
        StringWriter text = new StringWriter();
        new PrintWriter(text).printf("%d", 3).println(0.5);
        return Oracle.all(in.readDouble(), in.readShort(), in.readUTF(), buffer.array(), buffer.getLong(1),
            buffer.asIntBuffer().get(2), text);
    }

    public static Object dates() {
        LocalDate date = LocalDate.of(2024, 2, 28).plusDays(2);
        return Oracle.all(date, date.getDayOfWeek(), Duration.ofSeconds(3700),
            LocalDate.parse("2000-01-02").toEpochDay(), Instant.ofEpochMilli(1), LocalDate.now().getYear() > 2000);
    }

    static class Point {
        public static int made;
        private final double x;
        Point() { this(1); }
        Point(double x) { this.x = x; }
        public double scaled(long factor) { return x * (10 / factor); }
    }

    public static Object classes() {
        class Local {}
        List<Object> out = new ArrayList<>();
        for (Class<?> c : new Class<?>[] {int.class, void.class, int[][].class, Point.class, Point[].class,
            Local.class, new Object() {}.getClass(), List.class, Day.class}) {
            Collections.addAll(out, c, c.getSimpleName(), c.getCanonicalName(), c.getModifiers(), c.getSuperclass(),
                c.getComponentType(), c.getEnclosingClass(),
                c.isPrimitive(), c.isEnum(), c.isMemberClass(), c.isLocalClass(), c.isAnonymousClass(),
                c.getInterfaces().length, c.getClassLoader() == null);
        }
        Collections.addAll(out, Oracle.attempt(() -> Class.forName("No.Such")),
            Oracle.attempt(() -> Class.forName("[LLibrary$Point;")), Number.class.isAssignableFrom(Long.class),
            Oracle.attempt(() -> Number.class.cast("s")), ArrayList.class.getGenericSuperclass());
        return out;
    }

    public static Object reflection() throws ReflectiveOperationException {
        Point point = Point.class.getDeclaredConstructor(double.class).newInstance(2);
        Field x = Point.class.getDeclaredField("x");
        x.setAccessible(true);
        x.setFloat(point, 4f);
        Point.class.getField("made").set(null, 'a');
        Method scaled = Point.class.getMethod("scaled", long.class);
        Object grid = Array.newInstance(long.class, 2, 1);
        Array.set(Array.get(grid, 1), 0, 7);
        return Oracle.all(x.get(point), Point.made, scaled, scaled.invoke(point, 5),
            Oracle.attempt(() -> scaled.invoke(point, 0)), Oracle.attempt(() -> scaled.invoke(point, 0.5)),
            Oracle.attempt(() -> Point.class.getMethod("none")),
            Math.class.getMethod("abs", int.class).invoke(null, -3), grid, Array.getLength(grid));
    }
}
