package tsshell;

import java.io.IOException;
import java.io.UncheckedIOException;
import scala.collection.JavaConverters;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.List;
import scala.collection.immutable.Nil$;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Scala's values, made in ways that work with both 2.12 and 2.13. */
public class Scala {
  static final ClassTag ANY = ClassTag$.MODULE$.AnyRef();
  static final ClassTag INT = ClassTag$.MODULE$.Int();
  static final ClassTag BYTES = ClassTag$.MODULE$.apply(new byte[0].getClass());

  static List list(Object[] items) {
    List list = Nil$.MODULE$;
    for (int i = items.length - 1; i >= 0; i--) list = new $colon$colon(items[i], list);
    return list;
  }

  static List integers(Object[] numbers) {
    Object[] integers = new Object[numbers.length];
    for (int i = 0; i < numbers.length; i++) integers[i] = Integer.valueOf(Wire.integer(numbers[i]));
    return list(integers);
  }

  /** An iterator with one method, which gives null at the end. */
  public abstract static class Source implements java.util.Iterator {
    private Object ahead;
    private boolean hasEnded;

    abstract Object pull() throws IOException;

    public boolean hasNext() {
      try {
        if (ahead == null && !hasEnded) ahead = pull();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
      hasEnded = ahead == null;
      return !hasEnded;
    }

    public Object next() {
      if (!hasNext()) throw new java.util.NoSuchElementException();
      Object item = ahead;
      ahead = null;
      return item;
    }

    scala.collection.Iterator asScala() {
      return JavaConverters.asScalaIterator(this);
    }
  }
}
