import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Stands in for a test's lambda. driver-gen/src/lambda.rs defines the formulas. */
final class Formula implements InvocationHandler {
    private final int formula;
    private final int result;
    private final Class<?>[] parameters;

    Formula(int formula, int result, Class<?>[] parameters) {
        this.formula = formula;
        this.result = result;
        this.parameters = parameters;
    }

    static Object implementing(Class<?> type, Formula formula) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, formula);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            return invokeDefault(proxy, method, arguments);
        }
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? (Object) (proxy == arguments[0]) : method.invoke(this);
        }
        if (formula == 'I') {
            return copy(arguments[0]);
        }
        double value = compute(arguments == null ? new Object[0] : arguments);
        switch (result) {
            case 'Z': return value > 0.0;
            case 'I': return (int) value;
            case 'J': return (long) value;
            case 'F': return (float) value;
            default: return value;
        }
    }

    private double compute(Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            parameters[i].cast(arguments[i]);
        }
        double value = 1.0;
        if (formula != 'C') {
            double x = number(arguments[0]);
            value = formula == 'L' ? 2.0 * x - 1.0 : formula == 'U' ? x * x * x - 2.0 : x * (x - 2.0);
        }
        if (formula == 'B') {
            double last = Array.getDouble(arguments[0], Array.getLength(arguments[0]) - 1);
            value += last * (last - 4.0);
        }
        for (int i = 1; i < arguments.length; i++) {
            value -= number(arguments[i]);
        }
        return value;
    }

    private static Object copy(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    private static double number(Object argument) {
        return argument.getClass().isArray() ? Array.getDouble(argument, 0) : ((Number) argument).doubleValue();
    }

    /** By reflection, since it is new in Java 16. */
    private static Object invokeDefault(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return InvocationHandler.class.getMethod("invokeDefault", Object.class, Method.class, Object[].class)
                    .invoke(null, proxy, method, arguments);
        } catch (InvocationTargetException failure) {
            throw failure.getCause();
        }
    }
}
