// Signed bytes, a static block, and both characters and their UTF-8.
import java.nio.charset.StandardCharsets;
import java.util.Locale;

public final class Mixed {
    private static final int[] TABLE = new int[256];
    private static final long FACTOR = 0xc6a4a7935bd1e995L;

    static {
        for (int n = 0; n < TABLE.length; n++) {
            int c = n;
            for (int k = 8; --k >= 0; ) c = (c & 1) != 0 ? 0xedb88320 ^ (c >>> 1) : c >>> 1;
            TABLE[n] = c;
        }
    }

    private Mixed() {}

    @SuppressWarnings("all")
    public static long hash(final String name) {
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < name.length(); ++i) plain.append(name.charAt(i) == '\\' ? '/' : name.charAt(i));
        byte data[] = plain.toString().toLowerCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8);
        return hash(data, 0, data.length) * FACTOR >>> 1;
    }

    static long hash(byte[] data, int offset, int length) {
        int crc = -1, sum = 0;
        for (byte b : data) {
            crc = TABLE[(crc ^ b) & 0xff] ^ crc >>> 8;
            sum = Integer.rotateLeft(sum, 5) + b;
        }
        return (long) sum << 32 | crc & 0xffffffffL;
    }

    public static void main(String[] texts) throws Exception {
        for (String text : texts) System.out.println(String.format("%016x", hash(text)));
    }
}
