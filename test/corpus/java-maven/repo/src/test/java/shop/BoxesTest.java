package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BoxesTest {
  @Test
  public void fullBoxes() {
    assertEquals(2, Boxes.needed(24, 12));
  }

  @Test
  public void aPartlyFilledBoxCounts() {
    assertEquals(3, Boxes.needed(25, 12));
  }
}
