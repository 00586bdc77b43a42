package tsshell;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.AccessControlException;

/** Serves Hadoop's file systems to Node, on the driver and in tasks. See hadoop-file-system.ts. */
public class HadoopFiles {
  private final Configuration defaults;
  private final Map streams = new HashMap();
  private long lastStream;
  private Object[] settings;
  private Configuration conf;

  HadoopFiles(Configuration defaults) {
    this.defaults = defaults;
  }

  Object call(Object[] args) throws IOException {
    String method = (String) args[0];
    if (args[1] instanceof Long) return callStream(method, args[1], args[2]);

    Path path = new Path((String) args[1]);
    FileSystem fs = path.getFileSystem(confWith((Object[]) args[2]));
    if (method.equals("status")) return status(fs, path);
    if (method.equals("list")) return list(fs, path);
    if (method.equals("blockLocations")) return blockLocations(fs, path, ((Long) args[3]).longValue());
    if (method.equals("create")) return keep(fs.create(path, false));
    if (method.equals("open")) {
      FSDataInputStream input = fs.open(path);
      Object stream = keep(input);
      if (((Long) args[3]).longValue() > 0) input.seek(((Long) args[3]).longValue());
      return stream;
    }
    if (method.equals("offersUploads")) return HadoopUploads.areOffered(fs, path);
    if (method.equals("upload")) return HadoopUploads.call(fs, path, (Object[]) args[3]);
    if (method.equals("permissions")) {
      FileStatus file = fs.getFileStatus(path);
      Object[] acl = file.hasAcl() ? fs.getAclStatus(path).getEntries().toArray() : new Object[0];
      for (int i = 0; i < acl.length; i++) acl[i] = acl[i].toString();
      return Wire.list(file.getOwner(), file.getGroup(), (long) file.getPermission().toShort(), acl);
    }
    if (method.equals("setAcl")) {
      fs.setAcl(path, AclEntry.parseAclSpec((String) args[3], true));
      return null;
    }
    if (method.equals("setMode")) {
      fs.setPermission(path, new FsPermission((short) Wire.integer(args[3])));
      return null;
    }
    if (method.equals("setOwner")) return setOwner(fs, path, (Object[]) args[3]);
    if (method.equals("makeDirectories")) return fs.mkdirs(path);
    if (method.equals("delete")) return fs.delete(path, true) || !fs.exists(path);
    // Hadoop's rename would move a file into a directory of that name.
    Path target = new Path((String) args[3]);
    if (fs.exists(target)) throw new FileAlreadyExistsException(target + " already exists");
    return fs.rename(path, target);
  }

  void closeAll() {
    for (Object stream : streams.values()) IOUtils.closeStream((Closeable) stream);
    streams.clear();
  }

  private Object callStream(String method, Object stream, Object argument) throws IOException {
    if (method.equals("read")) return read((InputStream) streams.get(stream), Wire.integer(argument));
    if (method.equals("write")) ((OutputStream) streams.get(stream)).write((byte[]) argument);
    else if (streams.containsKey(stream)) ((Closeable) streams.remove(stream)).close();
    return null;
  }

  private Object keep(Closeable stream) {
    Long id = Long.valueOf(++lastStream);
    streams.put(id, stream);
    return id;
  }

  /** `given` holds keys and values in turn: what the program has set in sc.hadoopConfiguration. */
  private Configuration confWith(Object[] given) {
    if (Arrays.equals(given, settings)) return conf;
    settings = given;
    conf = new Configuration(defaults);
    for (int i = 0; i < given.length; i += 2) conf.set((String) given[i], (String) given[i + 1]);
    return conf;
  }

  private static byte[] read(InputStream input, int length) throws IOException {
    byte[] bytes = new byte[length];
    int filled = 0;
    while (filled < length) {
      int count = input.read(bytes, filled, length - filled);
      if (count < 0) return Arrays.copyOf(bytes, filled);
      filled += count;
    }
    return bytes;
  }

  private static Object[] status(FileSystem fs, Path path) throws IOException {
    try {
      return describe(fs.getFileStatus(path));
    } catch (FileNotFoundException absent) {
      return null;
    }
  }

  /** `names` holds the owner and the group. One that is null stays as it is. */
  private static boolean setOwner(FileSystem fs, Path path, Object[] names) throws IOException {
    try {
      fs.setOwner(path, (String) names[0], (String) names[1]);
      return true;
    } catch (AccessControlException refused) {
      return false;
    }
  }

  private static Object[] list(FileSystem fs, Path path) throws IOException {
    FileStatus[] entries = fs.listStatus(path);
    Object[] described = new Object[entries.length];
    for (int i = 0; i < entries.length; i++) described[i] = describe(entries[i]);
    return described;
  }

  private static Object[] blockLocations(FileSystem fs, Path path, long length) throws IOException {
    BlockLocation[] blocks = fs.getFileBlockLocations(path, 0L, length);
    Object[] described = new Object[blocks.length];
    for (int i = 0; i < blocks.length; i++) {
      described[i] = Wire.list(blocks[i].getOffset(), blocks[i].getLength(), blocks[i].getHosts());
    }
    return described;
  }

  private static Object[] describe(FileStatus file) {
    String name = file.getPath().getName();
    long time = file.getModificationTime();
    String etag = optional(file, "getEtag");
    String id = optional(file, "getFileId");
    return Wire.list(name, file.isDirectory(), file.getLen(), file.getBlockSize(), time, etag, id);
  }

  /** Only the object stores give an ETag, and only HDFS a file id. Their classes are not in every Spark. */
  private static String optional(FileStatus file, String getter) {
    try {
      Object value = file.getClass().getMethod(getter, new Class[0]).invoke(file, new Object[0]);
      return value == null ? null : value.toString();
    } catch (ReflectiveOperationException absent) {
      return null;
    }
  }
}
