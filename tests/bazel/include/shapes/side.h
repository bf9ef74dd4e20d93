#ifndef SHAPES_SIDE_H_
#define SHAPES_SIDE_H_

enum { kSide = SIDE };

#endif  // SHAPES_SIDE_H_
