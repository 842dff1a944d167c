public class Orbit {
    public static String classify(double speed, double angle) {
        if (speed * Math.cos(angle) == 7.5 && speed > 10) {
            return "grazing";
        }
        return "clear";
    }
}
