#include "app/cli/commands.hpp"

int main(int argc, char** argv) { return pixelrace::run_program(argc, argv); }
