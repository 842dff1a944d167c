/** Its tests take many constants. */
class Grid {
    static double[][] from(int start) {
        double[][] grid = new double[6][16];
        for (int cell = 0; cell < 96; cell++) {
            grid[cell / 16][cell % 16] = start + cell + 0.5;
        }
        return grid;
    }

    static double last(double[][] grid) {
        return grid[grid.length - 1][grid[0].length - 1];
    }
}
