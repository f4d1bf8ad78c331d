#include <wideshot.h>

namespace mesh {

struct Grid
{
    [[gnu::noinline]] void refine(int levels) const
    {
        WIDESHOT_SCOPE("refining");
        fail(levels);
    }
    [[gnu::noinline]] static void fail(int code) { throw code; }
};

template <typename Number>
[[gnu::noinline]] Number twice(Number number)
{
    return 2 * number;
}

} // namespace mesh

int main(int count, char **)
{
    try {
        mesh::Grid().refine(count);
    } catch (int code) {
        count = code;
    }
    return mesh::twice(count) - 2;
}
