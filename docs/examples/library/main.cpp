// Compiles a model for the least SRAM.
#include <weir/weir.h>

#include <fstream>
#include <iostream>

int main(int argc, char** argv)
{
    if (argc != 3) {
        std::cerr << "usage: smallest MODEL.tflite COMPILED.tflite\n";
        return 2;
    }
    try {
        weir::api::Options options;
        options.acceleratorConfig = "ethos-u55-128";
        options.optimise = "Size";
        const weir::api::CompiledModel model = weir::api::compileFile(argv[1], options);
        std::cout << model.sramBytes << " bytes of SRAM, about " << 1000 * model.seconds << " ms\n";

        std::ofstream file(argv[2], std::ios::binary);
        file << std::string(model.tflite.begin(), model.tflite.end()) << std::flush;
        if (!file) {
            throw std::runtime_error(std::string("cannot write ") + argv[2]);
        }
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
