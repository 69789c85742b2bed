std_msgs/Header header
uint8 EYES_CLOSED=43
uint8 BLINK=45
float32[99] intensity
float32[99] confidence
