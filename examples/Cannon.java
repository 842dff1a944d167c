public class Cannon {
    public static boolean clearsMoat(double speed, double angle) {
        double range = speed * speed * Math.sin(2 * angle) / 9.81;
        return Math.abs(speed) < 31.33 && range > 100;
    }
}
