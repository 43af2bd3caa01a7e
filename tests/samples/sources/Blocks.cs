// Bytes of UTF-8, read as words.
using System;
using System.Text;

class Blocks
{
    public static uint Hash(string text, uint seed = 0x1234)
    {
        if (string.IsNullOrEmpty(text) || text.Length == 0) return seed;
        return Hash(Encoding.UTF8.GetBytes(text.ToUpperInvariant()), 0, seed);
    }

    static uint Hash(byte[] data, int offset, uint h)
    {
        for (; offset + 4 <= data.Length; offset += 4) h = (h ^ BitConverter.ToUInt32(data, offset)) * 0x5bd1e995;
        switch (data.Length - offset)
        {
            case 3: h ^= (uint)(data[offset + 2] << 16); goto case 2;
            case 2: h ^= (uint)data[offset + 1] << 8; goto case 1;
            case 1: h ^= data[offset]; break;
        }
        return h ^ h >> 15;
    }

    static void Main(string[] texts)
    {
        foreach (string text in texts) Console.WriteLine(Hash(text).ToString("x8"));
    }
}
