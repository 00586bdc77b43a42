package tsshell;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** A line to a Node process. The format is described in wire.ts. */
public class Wire {
  private static final int NULL = 0, FALSE = 1, TRUE = 2, NUMBER = 3, STRING = 4, BYTES = 5, LIST = 6;
  private static final int BUFFER_SIZE = 64 * 1024;

  private final DataInputStream in;
  private final DataOutputStream out;

  Wire(InputStream in, OutputStream out) {
    this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_SIZE));
    this.out = new DataOutputStream(new BufferedOutputStream(out, BUFFER_SIZE));
  }

  static int integer(Object number) {
    return ((Number) number).intValue();
  }

  static Object[] list(Object... items) {
    return items;
  }

  /** What Node is told of an exception: the name of its class, and the messages of it and its causes. */
  static Object[] describe(Throwable error) {
    String text = String.valueOf(error.getMessage());
    for (Throwable cause = error.getCause(); cause != null; cause = cause.getCause()) {
      if (cause.getMessage() != null && !text.contains(cause.getMessage())) text += ": " + cause.getMessage();
    }
    return list(error.getClass().getSimpleName(), text);
  }

  Object[] receive() throws IOException {
    in.readInt();
    return (Object[]) read();
  }

  synchronized void send(Object... message) throws IOException {
    out.writeInt(sizeOf(message));
    write(message);
    out.flush();
  }

  private Object read() throws IOException {
    int tag = in.readByte();
    if (tag == NULL) return null;
    if (tag == FALSE || tag == TRUE) return Boolean.valueOf(tag == TRUE);
    if (tag == NUMBER) return Long.valueOf((long) in.readDouble());
    int length = in.readInt();
    if (tag == LIST) {
      Object[] items = new Object[length];
      for (int i = 0; i < length; i++) items[i] = read();
      return items;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    if (tag == STRING) return new String(bytes, StandardCharsets.UTF_8);
    return bytes;
  }

  private void write(Object value) throws IOException {
    if (value == null) {
      out.writeByte(NULL);
    } else if (value instanceof Boolean) {
      out.writeByte(((Boolean) value).booleanValue() ? TRUE : FALSE);
    } else if (value instanceof Number) {
      out.writeByte(NUMBER);
      out.writeDouble(((Number) value).doubleValue());
    } else if (value instanceof Object[]) {
      out.writeByte(LIST);
      out.writeInt(((Object[]) value).length);
      for (Object item : (Object[]) value) write(item);
    } else {
      byte[] bytes = bytesOf(value);
      out.writeByte(value instanceof String ? STRING : BYTES);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  private static int sizeOf(Object value) {
    if (value == null || value instanceof Boolean) return 1;
    if (value instanceof Number) return 9;
    if (!(value instanceof Object[])) return 5 + bytesOf(value).length;
    int size = 5;
    for (Object item : (Object[]) value) size = Math.addExact(size, sizeOf(item));
    return size;
  }

  private static byte[] bytesOf(Object value) {
    return value instanceof String ? ((String) value).getBytes(StandardCharsets.UTF_8) : (byte[]) value;
  }
}
