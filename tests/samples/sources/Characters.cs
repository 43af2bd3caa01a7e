// Characters of UTF-16, a static constructor, and a uint that meets an int.
using System;
using System.Linq;

namespace Mill.Formats
{
    /// <summary>Hashes paths.</summary>
    public static class Characters
    {
        private const uint Prime = 37;
        private static readonly uint[] Table = new uint[16];

        [Obsolete("a decoy")]
        public static string Hex(string path) => HashPath(path).ToString("x16");

        public static ulong HashPath(this string path)
        {
            if (path == null) throw new ArgumentNullException("path");
            string name = path.Trim().ToLowerInvariant().Replace('\\', '/');
            if (!name.StartsWith("/")) name = '/' + name;
            uint sum = name.Aggregate(0u, (i, c) => i * Prime + c);
            int odd = -7;
            unchecked
            {
                foreach (var c in name) Mix(ref odd, Table[c & 15]);
                return (ulong)(sum + odd) * 010 + (ulong)(-sum % 1000);
            }
        }

        private static void Mix(ref int h, uint by) { h = (int)(h * 31 + by) >> 1; }

        static Characters()
        {
            for (uint i = 0; i < Table.Length; i++) Table[i] = i * 2654435761;
        }

        static void Main(string[] texts)
        {
            foreach (string text in texts) Console.WriteLine(HashPath(text).ToString("x16"));
        }
    }
}
