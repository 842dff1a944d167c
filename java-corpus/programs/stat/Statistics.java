package stat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The mean, median and standard deviation of the samples seen so far. */
public final class Statistics {
    private static final List<Integer> SORTED = new ArrayList<>();
    private static double mean;
    private static double median;
    private static double deviation;

    private Statistics() {}

    /** Says how the first {@code count} samples lean: -1 to the left, 1 to the right, or 0. */
    public static int skew(int count, int a, int b, int c, int d) {
        int[] samples = {a, b, c, d};
        SORTED.clear();
        for (int i = 0; i < count && i < samples.length; i++) {
            add(samples[i]);
        }
        if (SORTED.isEmpty()) {
            throw new IllegalArgumentException("no samples");
        }
        if (deviation == 0.0) {
            return 0;
        }
        double skewness = 3.0 * (mean - median) / deviation;
        if (skewness > 1.0) {
            return 1;
        }
        return skewness < -1.0 ? -1 : 0;
    }

    private static void add(Integer sample) {
        int index = Collections.binarySearch(SORTED, sample);
        if (index < 0) {
            index = -index - 1;
        }
        SORTED.add(index, sample);
        update();
    }

    private static void update() {
        int size = SORTED.size();
        double sum = 0.0;
        double sumOfSquares = 0.0;
        for (Integer sample : SORTED) {
            sum += sample;
            sumOfSquares += sample.doubleValue() * sample;
        }
        mean = sum / size;
        deviation = Math.sqrt(Math.max(0.0, sumOfSquares / size - mean * mean));
        if (size % 2 == 1) {
            median = SORTED.get(size / 2);
        } else {
            median = (SORTED.get(size / 2 - 1).doubleValue() + SORTED.get(size / 2)) / 2.0;
        }
    }
}
