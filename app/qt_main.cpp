#include "app/commands/run_program.h"
#include "app/drawing/open_window.h"
#include "app/drawing/render.h"
#include "app/drawing/render_comparison.h"
#include "app/drawing/report.h"

int main(int argc, char **argv)
{
    const wideshot::Drawing drawing{wideshot::openWindow, wideshot::render, wideshot::renderComparison,
                                    wideshot::report, wideshot::reportComparison};
    return wideshot::runProgram(argc, argv, &drawing);
}
