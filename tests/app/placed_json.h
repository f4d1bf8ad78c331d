#pragma once

namespace wideshot {

// A PyTorch step, whose operator launches a kernel from within PyTorch's own Python, and states with places as
// arguments.
constexpr auto placedEvents = R"json({"schemaVersion":1,"traceEvents":[
{"ph":"X","cat":"python_function","pid":1,"tid":1,"name":"train.py(42): step","ts":0,"dur":500},
{"ph":"X","cat":"python_function","pid":1,"tid":1,"name":"torch/nn/linear.py(114): forward","ts":100,"dur":400},
{"ph":"X","cat":"python_function","pid":1,"tid":1,"name":"<string>(1): made","ts":100,"dur":350},
{"ph":"X","cat":"cpu_op","pid":1,"tid":1,"name":"aten::mm","ts":100,"dur":300},
{"ph":"X","cat":"cuda_runtime","pid":1,"tid":1,"name":"cudaLaunchKernel","ts":110,"dur":9,"args":{"correlation":1}},
{"ph":"X","cat":"kernel","pid":0,"tid":7,"name":"gemm","ts":700,"dur":90,"args":{"correlation":1}},
{"ph":"X","cat":"cpu_op","pid":1,"tid":1,"name":"aten::add","ts":510,"dur":20,
 "args":{"Call stack":"/lib/torch/a.py(6): inner;old.py(54): <module>"}},
{"ph":"X","cat":"cuda_runtime","pid":1,"tid":1,"name":"cudaMalloc","ts":515,"dur":5},
{"ph":"X","pid":1,"tid":1,"name":"task","ts":540,"dur":5,"args":{"src_file":"../../ipc/a.cc"}},
{"ph":"X","pid":1,"tid":1,"name":"script","ts":550,"dur":5,"args":{"data":{"url":"file:///a.js","lineNumber":3}}},
{"ph":"X","pid":1,"tid":1,"name":"fetched","ts":560,"dur":5,"args":{"url":"https://a.example/a.js","lineNumber":3}},
{"ph":"X","pid":1,"tid":1,"name":"read","ts":570,"dur":5,"args":{"file":"data.h5"}},
{"ph":"X","pid":1,"tid":1,"name":"timer [{t.c} {12,1}-{40,1}]","ts":580,"dur":5},
{"ph":"X","pid":1,"tid":1,"name":"far","ts":600,"dur":90,"args":{"location":"/nowhere/job/src/far.c:7:2"}},
{"ph":"X","pid":1,"tid":1,"name":"next","ts":700,"dur":90,"args":{"file":"/nowhere/job/lib/next.c","line":8}},
{"ph":"X","pid":1,"tid":1,"name":"odd","ts":800,"dur":90,"args":{"file":"+!touch x $(touch x) {line}","line":9}},
{"ph":"X","pid":1,"tid":1,"name":"folder","ts":900,"dur":90,"args":{"file":"project","line":1}}]})json";

} // namespace wideshot
