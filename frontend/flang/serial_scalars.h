// What the command line says of the scalars that `serial` assigns with no clause. Each of these is
// the name of a unit attribute of the module.

#ifndef HETC_FRONTEND_FLANG_SERIAL_SCALARS_H_
#define HETC_FRONTEND_FLANG_SERIAL_SCALARS_H_

namespace hetc::frontend::flang {

inline constexpr char kCopiesSerialScalars[] = "hetc.copies_serial_scalars";
inline constexpr char kWarnsOfLostScalars[] = "hetc.warns_of_lost_scalars";

}  // namespace hetc::frontend::flang

#endif  // HETC_FRONTEND_FLANG_SERIAL_SCALARS_H_
