#include "lang/library.h"

#include "base/text.h"
#include "lang/language.h"

namespace quern::lang {

// `__like(s, n)` is a new sequence of the type of s. `__sees_characters()` says that strings must be UTF-16.
std::string_view library_source() {
  return R"(
const u8 UINT8_MAX = -1; const u16 UINT16_MAX = -1; const u32 UINT32_MAX = -1; const u64 UINT64_MAX = -1;
const int INT32_MAX = 0x7fffffff, INT32_MIN = 0x80000000, CHAR_BIT = 8;
const i64 INT64_MAX = 0x7fffffffffffffff, INT64_MIN = 0x8000000000000000;
const bool is_little_endian = true;
u32 UINT32_C(u32 x) { return x; }
u64 UINT64_C(u64 x) { return x; }

bool isupper(int c) { return u32(c - 'A') < 26; }
bool islower(int c) { return u32(c - 'a') < 26; }
bool isdigit(int c) { return u32(c - '0') < 10; }
bool isalpha(int c) { return islower(c | 32); }
bool isalnum(int c) { return isalpha(c) | isdigit(c); }
bool isspace(int c) { return c == ' ' | u32(c - '\t') < 5; }
int tolower(int c) { return isupper(c) ? c ^ 32 : c; }
int toupper(int c) { return islower(c) ? c ^ 32 : c; }
template <class T> T lower_character(T c) { return tolower(c); }
template <class T> T upper_character(T c) { return toupper(c); }
auto min(auto a, auto b) { return a < b ? a : b; }
auto max(auto a, auto b) { return a < b ? b : a; }
auto abs(auto a) { return a < 0 ? -a : a; }
auto floor_mod(auto a, auto b) { return a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0); }
auto same(auto a) { return a; }
template <class T> void swap(T& a, T& b) { T c = a; a = b; b = c; }
template <class T> T rotate_left(T x, int n) { return rotl(x, n); }
template <class T> T rotate_right(T x, int n) { return rotr(x, n); }
int rotate_left32(int x, int n) { return rotl(x, n); }
int rotate_right32(int x, int n) { return rotr(x, n); }
i64 rotate_left64(i64 x, int n) { return rotl(x, n); }
i64 rotate_right64(i64 x, int n) { return rotr(x, n); }
u16 bswap16(u16 x) { return rotl(x, 8); }
u32 bswap32(u32 x) { return rotl(x, 8) & 0x00ff00ff | rotr(x, 8) & 0xff00ff00; }
u64 bswap64(u64 x) { return u64(bswap32(x)) << 32 | bswap32(x >> 32); }
template <class T> T byteswap(T x) { return sizeof(T) == 8 ? bswap64(x) : sizeof(T) == 4 ? bswap32(x) : bswap16(x); }
int reverse_bits(u32 x) { u32 r = 0; for (int i = 0; i < 32; ++i) r = r << 1 | x >> i & 1; return r; }
i64 unsigned_int(u32 x) { return x; }
int unsigned_byte(u8 x) { return x; }
u8 to_u8(u8 x) { return x; }
int to_i32(int x) { return x; }
u32 to_u32(u32 x) { return x; }
u64 to_u64(u64 x) { return x; }
u16 read_u16(const u8* p, int at = 0) { return *(const u16*)(p + at); }
int read_i32(const u8* p, int at = 0) { return *(const int*)(p + at); }
u32 read_u32(const u8* p, int at = 0) { return *(const u32*)(p + at); }
i64 read_i64(const u8* p, int at = 0) { return *(const i64*)(p + at); }
u64 read_u64(const u8* p, int at = 0) { return *(const u64*)(p + at); }

void* memcpy(void* to, const void* from, size_t bytes) {
  if (bytes == 4) *(u32*)to = *(const u32*)from;
  else if (bytes == 8) *(u64*)to = *(const u64*)from;
  else for (size_t i = 0; i < bytes; ++i) ((u8*)to)[i] = ((const u8*)from)[i];
  return to;
}
void* memset(void* to, int c, size_t bytes) { for (size_t i = 0; i < bytes; ++i) ((u8*)to)[i] = c; return to; }
void* malloc(size_t bytes) { return new u8[bytes]; }
void* calloc(size_t count, size_t bytes) { return new u8[count * bytes]; }
void free(void* p) {}
// Anything but a buffer ends where its object does.
template <class T> size_t strlen(const T* s) {
  size_t n = s.size();
  if ((u64)s >> 32 == 1 || n != 0 && s[n - 1] != 0) return n;
  for (size_t i = 0; i < n; ++i) if (s[i] == 0) return i;
  return n;
}
char* strncpy(char* to, const char* from, size_t n) { for (size_t i = 0; i < n; ++i) to[i] = from[i]; return to; }
char* strcpy(char* to, const char* from) { return strncpy(to, from, strlen(from) + 1); }
char* strdup(const char* s) { return strncpy(new char[s.size()], s, s.size()); }
char* strlwr(char* s) { for (char& c : s) c = tolower(c); return s; }
char* strupr(char* s) { for (char& c : s) c = toupper(c); return s; }
void array_copy(auto& from, int first, auto& to, int at, int n) { for (int i = 0; i < n; ++i) to[at + i] = from[first + i]; }

auto begin(auto& s) { return s + 0; }
auto end(auto& s) { return s + s.size(); }
size_t size(auto& s) { return s.size(); }
bool empty(auto& s) { return s.size() == 0; }
auto at(auto& s, size_t i) { __sees_characters(); return s[i]; }
auto front(auto& s) { return s[0]; }
auto back(auto& s) { return s[s.size() - 1]; }
void reserve(auto& s, size_t n) {}
void resize(auto& s, size_t n) { __resize(s, n); }
void pop_back(auto& s) { __resize(s, s.size() - 1); }
auto take(auto& s, size_t first, size_t n) { auto& t = __like(s, n); for (size_t i = 0; i < t.size(); ++i) t[i] = s[first + i]; return t; }
auto up_to_zero(auto s) { return take(s, 0, strlen(s)); }
auto copy(auto& s) { return take(s, 0, s.size()); }
auto substr(auto& s, size_t first, size_t n = -1) { __sees_characters(); return take(s, first, min(n, s.size() - first)); }
auto substring(auto& s, size_t first, size_t last = -1) { return substr(s, first, last - first); }
auto append(auto& s, int c) { size_t n = s.size(); __resize(s, n + 1); s[n] = c; return s; }
template <class T> auto append(auto& s, const T* t) {
  size_t n = s.size(), m = t.size();
  __resize(s, n + m);
  for (size_t i = 0; i < m; ++i) s[n + i] = t[i];
  return s;
}
auto set(auto& s, auto& t) { auto& held = copy(t); __resize(s, 0); return append(s, held); }
auto filled(auto& s, size_t n, auto value) { __resize(s, n); for (auto& one : s) one = value; return s; }
template <class T> auto filled(auto& s, const T* first, size_t n) { __resize(s, n); for (size_t i = 0; i < n; ++i) s[i] = first[i]; return s; }
template <class T> auto filled(auto& s, const T* first, const T* last) { return filled(s, first, last - first); }
auto join(auto& like, auto& a, auto& b) { return append(append(__like(like, 0), a), b); }
bool matches(auto& s, size_t at, auto& t) {
  bool is_same = t.size() <= s.size();
  for (size_t i = 0; i < t.size(); ++i) is_same &= s[at + i] == t[i];
  return is_same;
}
bool starts_with(auto& s, auto& t) { return matches(s, 0, append(__like(s, 0), t)); }
bool ends_with(auto& s, auto& t) { auto& u = append(__like(s, 0), t); return matches(s, s.size() - u.size(), u); }
bool equals(auto& s, auto& t) { return s.size() == t.size() && matches(s, 0, t); }
auto lower(auto& s) { auto& t = copy(s); for (auto& c : t) c = tolower(c); return t; }
auto upper(auto& s) { auto& t = copy(s); for (auto& c : t) c = toupper(c); return t; }
auto replaced(auto& s, int old, int with) { auto& t = copy(s); for (auto& c : t) c = c == old ? with : c; return t; }
template <class T> auto replaced(auto& s, const T* old, const T* with) {
  if (old.size() == 1 && with.size() == 1) return replaced(s, *old, *with);
  auto& t = __like(s, 0);
  size_t passed = 0;
  for (size_t i = 0; i < s.size(); ++i) {
    if (i < passed) continue;
    if (matches(s, i, old)) append(t, with), passed = i + old.size(); else append(t, s[i]);
  }
  return t;
}
// `which` is a character, or -1 for white space, or -2 for all up to a space.
bool is_trimmed(u16 c, int which) { return which == -1 ? isspace(c) : which == -2 ? c <= ' ' : c == which; }
auto trimmed(auto& s, int which, bool at_start, bool at_end) {
  size_t first = at_start ? s.size() : 0, last = at_end ? 0 : s.size();
  for (size_t i = s.size(); at_start && i-- > 0;) if (!is_trimmed(s[i], which)) first = i;
  for (size_t i = 0; at_end && i < s.size(); ++i) if (!is_trimmed(s[i], which)) last = i + 1;
  return take(s, first, last > first ? last - first : 0);
}
auto trim(auto& s, int which = -1) { return trimmed(s, which, true, true); }
auto trim_controls(auto& s) { return trimmed(s, -2, true, true); }
auto trim_start(auto& s, int which = -1) { return trimmed(s, which, true, false); }
auto trim_end(auto& s, int which = -1) { return trimmed(s, which, false, true); }
bool is_blank(auto& s) { bool all = true; for (auto c : s) all &= isspace(c); return all; }

auto characters(auto& s) { __sees_characters(); vector<char16_t> t; return append(t, s); }
auto narrowed(auto& s, u16 most) { __sees_characters(); auto& t = __bytes(s.size()); for (size_t i = 0; i < s.size(); ++i) t[i] = s[i] <= most ? s[i] : '?'; return t; }
auto ascii(auto& s) { return narrowed(s, 0x7f); }
auto latin1(auto& s) { return narrowed(s, 0xff); }
auto utf16(auto& s) { __sees_characters(); auto& t = __bytes(2 * s.size()); for (size_t i = 0; i < s.size(); ++i) ((u16*)t)[i] = s[i]; return t; }
auto utf8(auto& s) {
  auto& t = __bytes(0);
  if (sizeof(s[0]) == 1) return append(t, s);
  for (size_t i = 0; i < s.size(); ++i) {
    const u32 c = s[i], point = 0x10000 + ((c & 0x3ff) << 10 | s[i + 1] & 0x3ff);
    if (c < 0x80) append(t, c);
    else if (c < 0x800) append(append(t, 0xc0 | c >> 6), 0x80 | c & 63);
    else if (c >> 10 == 0x36) append(append(t, 0xf0 | point >> 18), 0x80 | point >> 12 & 63);
    else if (c >> 10 == 0x37) append(append(t, 0x80 | (s[i - 1] & 3) << 4 | c >> 6 & 15), 0x80 | c & 63);
    else append(append(append(t, 0xe0 | c >> 12), 0x80 | c >> 6 & 63), 0x80 | c & 63);
  }
  return t;
}

void transform(auto first, auto last, auto to, auto change) { for (; first < last; ++first) *to++ = change(*first); }
void for_each(auto first, auto last, auto visit) { for (; first < last; ++first) visit(*first); }
void replace(auto first, auto last, int old, int with) { for (; first < last; ++first) *first = *first == old ? with : *first; }
auto accumulate(auto first, auto last, auto sum, auto step) { for (; first < last; ++first) sum = step(sum, *first); return sum; }
auto aggregate(auto& s, auto sum, auto step) { __sees_characters(); for (auto c : s) sum = step(sum, c); return sum; }
)";
}

std::string_view name_in_library(std::string_view name) {
  constexpr std::string_view aliases = R"(
UINT8_MAX UCHAR_MAX byte.MaxValue
UINT16_MAX USHRT_MAX ushort.MaxValue
UINT32_MAX UINT_MAX uint.MaxValue UInt32.MaxValue
UINT64_MAX ULLONG_MAX SIZE_MAX ulong.MaxValue UInt64.MaxValue
INT32_MAX INT_MAX int.MaxValue Int32.MaxValue Integer.MAX_VALUE
INT32_MIN INT_MIN int.MinValue Integer.MIN_VALUE
INT64_MAX LLONG_MAX long.MaxValue Long.MAX_VALUE
INT64_MIN long.MinValue Long.MIN_VALUE
is_little_endian BitConverter.IsLittleEndian
isupper char.IsUpper Char.IsUpper Character.isUpperCase
islower char.IsLower Char.IsLower Character.isLowerCase
isdigit char.IsDigit Char.IsDigit Character.isDigit
isspace char.IsWhiteSpace Character.isWhitespace
tolower towlower _tolower
toupper towupper _toupper
lower_character char.ToLower char.ToLowerInvariant Char.ToLower Char.ToLowerInvariant Character.toLowerCase
upper_character char.ToUpper char.ToUpperInvariant Char.ToUpper Char.ToUpperInvariant Character.toUpperCase
min Math.Min Math.min
max Math.Max Math.max
abs Math.Abs Math.abs
floor_mod Math.floorMod
same move .AsSpan .ToString .toString .ToArray .chars
rotate_left BitOperations.RotateLeft uint.RotateLeft ulong.RotateLeft
rotate_right BitOperations.RotateRight uint.RotateRight ulong.RotateRight
rotate_left32 Integer.rotateLeft
rotate_right32 Integer.rotateRight
rotate_left64 Long.rotateLeft
rotate_right64 Long.rotateRight
bswap16 __builtin_bswap16 _byteswap_ushort bswap_16 htons ntohs
bswap32 __builtin_bswap32 _byteswap_ulong bswap_32 htonl ntohl
bswap64 __builtin_bswap64 _byteswap_uint64 bswap_64
byteswap Integer.reverseBytes Long.reverseBytes BinaryPrimitives.ReverseEndianness
reverse_bits Integer.reverse
unsigned_int Integer.toUnsignedLong
unsigned_byte Byte.toUnsignedInt
to_u8 Convert.ToByte
to_i32 Convert.ToInt32
to_u32 Convert.ToUInt32 le32toh
to_u64 Convert.ToUInt64 le64toh
read_u16 BitConverter.ToUInt16 BinaryPrimitives.ReadUInt16LittleEndian
read_i32 BitConverter.ToInt32 BinaryPrimitives.ReadInt32LittleEndian
read_u32 BitConverter.ToUInt32 BinaryPrimitives.ReadUInt32LittleEndian
read_i64 BitConverter.ToInt64
read_u64 BitConverter.ToUInt64 BinaryPrimitives.ReadUInt64LittleEndian
memcpy __builtin_memcpy
strlen wcslen __builtin_strlen
strdup _strdup
strlwr _strlwr
strupr _strupr
array_copy arraycopy Array.Copy
begin .begin .cbegin .data .c_str
end .end .cend
empty .empty .isEmpty .IsEmpty string.IsNullOrEmpty String.IsNullOrEmpty
is_blank string.IsNullOrWhiteSpace String.IsNullOrWhiteSpace .isBlank
at .at .charAt
front .front
back .back
reserve .reserve
resize .resize
pop_back .pop_back
copy .clone .Clone
substr .substr .Substring .Slice
substring .substring
append .append .Append .push_back
starts_with .starts_with .StartsWith .startsWith
ends_with .ends_with .EndsWith .endsWith
equals .equals .Equals
lower .ToLower .ToLowerInvariant .toLowerCase
upper .ToUpper .ToUpperInvariant .toUpperCase
replaced .Replace .replace
trim .Trim .strip
trim_controls .trim
trim_start .TrimStart
trim_end .TrimEnd
characters .ToCharArray .toCharArray
ascii ASCII.GetBytes
latin1 Latin1.GetBytes
utf16 Unicode.GetBytes
utf8 UTF8.GetBytes Default.GetBytes
aggregate .Aggregate
)";
  for (const std::string_view line : split(aliases, '\n'))
    if (is_among(name, line)) return line.substr(0, line.find(' '));
  return name;
}

}  // namespace quern::lang
